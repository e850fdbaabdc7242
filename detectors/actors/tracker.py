"""Links spots into tracks, which outlast a missed box, a moment behind somebody else, and a cut away and back."""

import itertools

import numpy as np

from ..tracking.geometry import centre, overlap, size
from ..tracking.tracker import assign
from .spotting import CLOSE_UP_SIZE, SURE_PROBABILITY, Moment, Spot
from .track import Track

LOST_SECONDS = {True: 2.1, False: 0.8}  # for an actor, and for any other track
CLOSE_UP_LOST_SECONDS = 5  # one who fills the picture is often not recognised, but seldom gone
OFF_CAMERA_SECONDS = 15  # so long may a shot of something else last
KEPT_SECONDS = 8  # of each track's spots, for telling who follows whom
MAX_COST = 2.2
SIZES_PER_SECOND = 1.2  # how fast the doubt about a track's place grows
TURN_SIZES = 0.3  # stopping counts as this much of a miss
COLOUR_COST, SIZE_COST = 1.5, 1.2
SAME_COLOURS = 0.93  # the likeness that identifies somebody after a cut
HIDDEN_OVERLAP = 0.5


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._numbers = itertools.count(1)
        self._shot, self._seconds = 0, 0.0

    def actors(self) -> list[Track]:
        return [track for track in self._tracks if track.is_actor]

    def add(self, moment: Moment) -> None:
        self._shot, self._seconds = moment.shot, moment.seconds
        self._tracks = [track for track in self._tracks if track.is_actor or self._is_live(track)]
        live = [track for track in self._tracks if self._is_live(track)]
        sure = [spot for spot in moment.spots if spot.probability >= SURE_PROBABILITY]
        doubtful = [spot for spot in moment.spots if spot.probability < SURE_PROBABILITY]
        actors, others = ([track for track in live if track.is_actor == wanted] for wanted in (True, False))
        # Proven tracks and sure boxes go first, so that a stray one cannot take their match.
        for tracks, spots in ((actors, sure), (others, sure), (actors, doubtful), (others, doubtful)):
            self._match(tracks, spots)
        seen = [track.spots[-1] for track in live if track.spots[-1].seconds == moment.seconds]
        for track in actors:
            if any(spot.label and overlap(spot.edges, track.spots[-1].edges) > HIDDEN_OVERLAP for spot in seen):
                track.present_seconds = min(moment.seconds, track.spots[-1].seconds + KEPT_SECONDS)
        taken = [track.spots[-1].edges for track in live if track.is_actor] + [spot.edges for spot in sure]
        apart = [spot for spot in doubtful if all(overlap(spot.edges, edges) < HIDDEN_OVERLAP for edges in taken)]
        for spot in sure + apart:
            self._start(spot)

    def forget_old(self) -> None:
        self._tracks = [one for one in self._tracks if one.present_seconds > self._seconds - OFF_CAMERA_SECONDS]
        for track in self._tracks:
            del track.spots[: sum(spot.seconds < self._seconds - KEPT_SECONDS for spot in track.spots[:-1])]

    def _is_live(self, track: Track) -> bool:
        is_close_up = track.is_actor and size(track.spots[-1].edges) >= CLOSE_UP_SIZE
        patience = CLOSE_UP_LOST_SECONDS if is_close_up else LOST_SECONDS[track.is_actor]
        return track.shot == self._shot and self._seconds - track.present_seconds <= patience

    def _match(self, tracks: list[Track], spots: list[Spot]) -> None:
        """Both lists lose what is matched."""
        if tracks and spots:
            matches = assign(np.array([self._costs(track, spots) for track in tracks]), MAX_COST)
            for column, row in matches.items():
                tracks[row].add(spots[column])
            tracks[:] = [track for row, track in enumerate(tracks) if row not in matches.values()]
            spots[:] = [spot for column, spot in enumerate(spots) if column not in matches]

    def _costs(self, track: Track, spots: list[Spot]) -> np.ndarray:
        edges, last = np.array([spot.scene_edges for spot in spots]), track.spots[-1]
        places = centre(np.array([track.expected(self._seconds), last.scene_edges]))[:, None]
        misses = np.linalg.norm(centre(edges) - places, axis=-1) + np.array([[0], [TURN_SIZES * track.size]])
        reach = track.size * (0.4 + SIZES_PER_SECOND * min(self._seconds - last.seconds, 0.75))
        unlike = np.sqrt((1 - np.array([spot.colours for spot in spots]) @ track.colours).clip(0))
        costs = misses.min(axis=0) / reach + SIZE_COST * abs(np.log(size(edges) / track.size)) + COLOUR_COST * unlike
        return np.where([track.may_be(spot) for spot in spots], costs, np.inf)

    def _start(self, spot: Spot) -> None:
        earlier = [
            track
            for track in self.actors()
            if track.shot < self._shot and track.may_be(spot) and spot.probability >= SURE_PROBABILITY
            if self._seconds - track.present_seconds <= OFF_CAMERA_SECONDS
            and track.colours @ spot.colours >= SAME_COLOURS
        ]
        track = max(earlier, key=lambda one: one.colours @ spot.colours, default=None)
        if track is None:
            self._tracks.append(track := Track(next(self._numbers)))
        track.add(spot)
