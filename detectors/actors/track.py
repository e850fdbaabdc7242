"""One thing's recent spots, and whether it has proved to be somebody."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..tracking.geometry import centre, size
from .spotting import MAX_PATCH_HEIGHT, SURE_PROBABILITY, Spot

MOVER_PROBABILITY = 0.4
MIN_SURE_BOXES, MIN_MOVER_SPOTS = 2, 4
MIN_TRAVEL_SIZES = 1.2
PACE_SECONDS = 1  # its velocity is taken over this long
COLOUR_MEMORY = 0.7


@dataclass(eq=False)
class Track:
    number: int
    spots: list[Spot] = field(default_factory=list)
    colours: np.ndarray = field(default_factory=lambda: np.zeros(1))
    probability: float = 0.0  # of its best box
    present_seconds: float = 0.0  # when it was last seen, or hidden behind another
    is_actor: bool = False
    _votes: Counter[str] = field(default_factory=Counter)
    _sure_boxes: int = 0
    _given_seconds: float = -1.0

    @property
    def shot(self) -> int:
        return self.spots[-1].shot

    @property
    def label(self) -> str:
        return self._votes.most_common(1)[0][0]

    def add(self, spot: Spot) -> None:
        if spot.label or not self._votes:  # a patch holds much background
            mixed = COLOUR_MEMORY * self.colours * bool(self._votes) + (1 - COLOUR_MEMORY) * spot.colours
            self.colours = mixed / np.linalg.norm(mixed)
        self.spots.append(spot)
        self.present_seconds, self.probability = spot.seconds, max(self.probability, spot.probability)
        if spot.label:
            self._votes[spot.label] += 1
        self._sure_boxes += spot.probability >= SURE_PROBABILITY
        self.is_actor = self.is_actor or self._sure_boxes >= MIN_SURE_BOXES or self._travels()

    def may_be(self, spot: Spot) -> bool:
        if spot.label:
            return not self._sure_boxes or spot.label == self.label
        last = self.spots[-1].edges  # a patch much smaller than the actor is a limb
        return bool(last[3] - last[1] <= MAX_PATCH_HEIGHT and size(spot.scene_edges) > self.size / 2)

    def expected(self, seconds: float) -> np.ndarray:
        """Its edges in the scene, if it goes on as it was going."""
        last = self.spots[-1]
        first = next(one for one in self.spots if one.seconds >= last.seconds - PACE_SECONDS and one.shot == last.shot)
        pace = (centre(last.scene_edges) - centre(first.scene_edges)) / (last.seconds - first.seconds + 0.1)
        return last.scene_edges + np.tile(pace, 2) * min(seconds - last.seconds, PACE_SECONDS)

    @property
    def size(self) -> float:
        """A patch is often a part of the actor, so a recent box counts before it."""
        recent = self.spots[-4:]
        return float(size(next((spot for spot in reversed(recent) if spot.label), recent[-1]).scene_edges))

    def take_new_spots(self) -> list[Spot]:
        new = [spot for spot in self.spots if spot.seconds > self._given_seconds]
        self._given_seconds = self.spots[-1].seconds
        return new

    def _travels(self) -> bool:
        """A small or blurred actor gets doubtful boxes, but unlike a sign it goes somewhere."""
        if self.probability < MOVER_PROBABILITY or sum(spot.moves for spot in self.spots) < MIN_MOVER_SPOTS:
            return False
        distance = np.linalg.norm(centre(self.spots[-1].scene_edges) - centre(self.spots[0].scene_edges))
        return bool(distance >= MIN_TRAVEL_SIZES * self.size)
