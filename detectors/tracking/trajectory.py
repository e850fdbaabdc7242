"""One thing's recent detections, and whether it has proved to be real."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from .detection import Detection
from .geometry import centre, size
from .movement import Step, Track

MAX_PATCH_HEIGHT = 0.45  # of the picture. In anything taller, a moving patch is only a limb
MOVER_PROBABILITY = 0.4
MIN_SURE_BOXES, MIN_MOVING_DETECTIONS = 2, 4
MIN_TRAVEL_SIZES = 1.2
PACE_SECONDS = 1  # its velocity is taken over this long
COLOUR_MEMORY = 0.7
STRIDE = 2  # a box flickers, so each of its even steps spans this many frames


@dataclass(eq=False)
class Trajectory:
    number: int
    detections: list[Detection] = field(default_factory=list)
    colours: np.ndarray = field(default_factory=lambda: np.zeros(1))
    probability: float = 0.0  # of its best box
    present_seconds: float = 0.0  # when it was last seen, or hidden behind another
    is_proven: bool = False
    _votes: Counter[str] = field(default_factory=Counter)
    _sure_boxes: int = 0
    _given_seconds: float = -1.0

    @property
    def last(self) -> Detection:
        return self.detections[-1]

    @property
    def label(self) -> str:
        return self._votes.most_common(1)[0][0]

    @property
    def size(self) -> float:
        """A patch is often only a part of the thing, so a recent box counts before it."""
        return float(size(next((one for one in reversed(self.detections[-4:]) if one.label), self.last).scene_edges))

    def add(self, detection: Detection) -> None:
        if detection.label or not self._votes:  # a patch holds much background
            mixed = COLOUR_MEMORY * self.colours * bool(self._votes) + (1 - COLOUR_MEMORY) * detection.colours
            self.colours = mixed / np.linalg.norm(mixed)
        self.detections.append(detection)
        self.present_seconds, self.probability = detection.seconds, max(self.probability, detection.probability)
        if detection.label:
            self._votes[detection.label] += 1
        self._sure_boxes += detection.is_sure
        self.is_proven = self.is_proven or self._sure_boxes >= MIN_SURE_BOXES or self._travels()

    def may_be(self, detection: Detection) -> bool:
        if detection.label:
            return not self._sure_boxes or detection.label == self.label
        height = self.last.edges[3] - self.last.edges[1]
        return bool(height <= MAX_PATCH_HEIGHT and size(detection.scene_edges) > self.size / 2)

    def expected(self, seconds: float) -> np.ndarray:
        """Its edges in the scene, if it goes on as it was going."""
        last = self.last
        first = next(
            one for one in self.detections if one.seconds >= last.seconds - PACE_SECONDS and one.shot == last.shot
        )
        pace = (centre(last.scene_edges) - centre(first.scene_edges)) / (last.seconds - first.seconds + 0.1)
        return last.scene_edges + np.tile(pace, 2) * min(seconds - last.seconds, PACE_SECONDS)

    def take_new_detections(self) -> list[Detection]:
        new = [one for one in self.detections if one.seconds > self._given_seconds]
        self._given_seconds = self.last.seconds
        return new

    def even_steps(self, rate: int, label: str = "", probability: float = 1.0) -> Track:
        """Its way through the shot where it was seen most, at `rate` frames a second.

        Its size is that of its boxes or, since patches flicker, the median of its patches.
        """
        shots = [one.shot for one in self.detections]
        shot = max(shots, key=shots.count)
        seen = [one for one in self.detections if one.shot == shot]
        ticks, edges = np.array([one.seconds * rate for one in seen]), np.array([one.scene_edges for one in seen])
        numbers, is_box = np.arange(round(ticks[0]), round(ticks[-1]) + 1), [bool(one.label) for one in seen]
        centres = np.column_stack([np.interp(numbers, ticks, axis) for axis in centre(edges).T])
        sizes = (
            np.interp(numbers, ticks[is_box], size(edges[is_box]))[:, None] if any(is_box) else np.median(size(edges))
        )
        boxes = np.hstack([centres - sizes / 2, centres + sizes / 2])
        steps = (Step(boxes[at], boxes[at - STRIDE], STRIDE / rate, probability) for at in range(STRIDE, len(boxes)))
        return Track(label, shot, dict(zip(numbers[STRIDE:].tolist(), steps, strict=True)))

    def _travels(self) -> bool:
        """A small or blurred actor gets doubtful boxes, but unlike a sign it goes somewhere."""
        if self.probability < MOVER_PROBABILITY or sum(one.moves for one in self.detections) < MIN_MOVING_DETECTIONS:
            return False
        distance = np.linalg.norm(centre(self.last.scene_edges) - centre(self.detections[0].scene_edges))
        return bool(distance >= MIN_TRAVEL_SIZES * self.size)
