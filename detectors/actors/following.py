"""Who follows whom, among the tracked actors."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from vidtext import Evidence

from ..tracking import Step
from ..tracking import Track as Path
from ..tracking.geometry import centre, size
from ..tracking.movement import following_probability
from .track import Track

MAX_PAIRED = 6  # in a crowd, those that go furthest
STRIDE = 2  # a box flickers, so each step spans this many frames
STRETCH_STEPS = 8  # the best stretch counts, since a chase may be a moment of a long track
MIN_PROBABILITY = 0.05


def following_evidence(tracks: Sequence[Track], since_seconds: float, rate: int) -> Iterator[Evidence]:
    """Each one's `score` is the pace of the pair's slower one, in box sizes a second."""
    paths = {track: path for track in tracks if (path := _path(track, rate)).steps}
    paces = {
        track: [float(np.linalg.norm(step.velocity)) for step in path.steps.values()] for track, path in paths.items()
    }
    for behind, ahead in permutations(sorted(paths, key=lambda track: -sum(paces[track]))[:MAX_PAIRED], 2):
        start, end = min(paths[behind].steps) - STRIDE, max(paths[behind].steps)
        if paths[behind].shot != paths[ahead].shot or end / rate <= since_seconds:
            continue
        stretches = (
            Path("", 0, {at: step for at, step in paths[behind].steps.items() if 0 <= at - first < STRETCH_STEPS})
            for first in range(start + STRIDE, max(start + STRIDE, end - STRETCH_STEPS // 2) + 1, STRETCH_STEPS // 2)
        )
        if (probability := max(following_probability(one, paths[ahead], rate) for one in stretches)) >= MIN_PROBABILITY:
            yield Evidence(
                "follow",
                "activity",
                probability,
                seconds=max(start / rate, since_seconds),
                end_seconds=end / rate,
                score=min(np.percentile(paces[track], 75) for track in (behind, ahead)),
                track_id=behind.number,
                other_track_id=ahead.number,
            )


def _path(track: Track, rate: int) -> Path:
    """Its even steps in the shot where it was seen most. Its size is its boxes', since patches' sizes flicker."""
    shots = [spot.shot for spot in track.spots]
    shot = max(shots, key=shots.count)
    spots = [spot for spot in track.spots if spot.shot == shot]
    ticks, edges = [spot.seconds * rate for spot in spots], np.array([spot.scene_edges for spot in spots])
    numbers = np.arange(round(ticks[0]), round(ticks[-1]) + 1)
    centres = np.column_stack([np.interp(numbers, ticks, axis) for axis in centre(edges).T])
    boxed = [bool(spot.label) for spot in spots] if any(spot.label for spot in spots) else slice(None)
    half = np.interp(numbers, np.array(ticks)[boxed], size(edges[boxed]))[:, None] / 2
    boxes = np.hstack([centres - half, centres + half])
    steps = {
        int(numbers[at]): Step(boxes[at], boxes[at - STRIDE], STRIDE / rate, 1) for at in range(STRIDE, len(boxes))
    }
    return Path("", shot, steps)
