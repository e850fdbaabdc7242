"""Who follows whom, among the tracked actors."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from vidtext import Evidence

from ..tracking.movement import Track, following_probability
from ..tracking.trajectory import STRIDE, Trajectory

MAX_PAIRED = 6  # in a crowd, those that go furthest
STRETCH_STEPS = 8  # the best stretch counts, since a chase may be a moment of a long track
MIN_PROBABILITY = 0.05


def following_evidence(tracks: Sequence[Trajectory], since_seconds: float, rate: int) -> Iterator[Evidence]:
    """Each one's `score` is the pace of the pair's slower one, in box sizes a second."""
    paths = {track: path for track in tracks if (path := track.even_steps(rate)).steps}
    paces = {
        track: [float(np.linalg.norm(step.velocity)) for step in path.steps.values()] for track, path in paths.items()
    }
    for behind, ahead in permutations(sorted(paths, key=lambda track: -sum(paces[track]))[:MAX_PAIRED], 2):
        start, end = min(paths[behind].steps) - STRIDE, max(paths[behind].steps)
        if paths[behind].shot != paths[ahead].shot or end / rate <= since_seconds:
            continue
        stretches = (
            Track("", 0, {at: step for at, step in paths[behind].steps.items() if 0 <= at - first < STRETCH_STEPS})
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
