"""Turns a part of a 360-degree video into flat views, the liveliest first."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vidtext.core.evidence import OVERVIEW, Frame, Frames
from vidtext.video.change import changed_pixels, small_grey
from vidtext.video.sphere import Panorama

DIRECTIONS = [(yaw, pitch) for pitch in (0, -40, 40) for yaw in range(0, 360, 30)]
MAX_VIEWS, MIN_TURN_DEGREES = 5, 60
DETAIL_WEIGHT = 0.002  # of the mean step between neighbouring pixels, against the share of them that move
JUDGED_FRAMES = 6


def flat_views(frames: Frames) -> Iterator[Frames]:
    """An ordinary video's frames are their own only view."""
    panoramas = [frame for frame in frames.get(OVERVIEW, []) if isinstance(frame, Panorama)]
    if not panoramas:
        yield frames
        return
    judged = panoramas[:: len(panoramas) // JUDGED_FRAMES + 1]
    ranked = sorted(DIRECTIONS, key=lambda direction: -_liveliness([one.view(*direction) for one in judged]))
    for _ in range(MAX_VIEWS):
        yaw, pitch = ranked[0]
        yield {
            sampling: [one.view(yaw, pitch) if isinstance(one, Panorama) else one for one in found]
            for sampling, found in frames.items()
        }
        ranked = [
            one for one in ranked if np.hypot((one[0] - yaw + 180) % 360 - 180, one[1] - pitch) >= MIN_TURN_DEGREES
        ]


def _liveliness(view: Sequence[Frame]) -> float:
    """The middle counts most, so that the best view is centred on what moves."""
    greys = [small_grey(frame.image) for frame in view]
    detail = np.hypot(*np.gradient(greys[0]))
    moved = sum((changed_pixels(*pair) for pair in pairwise(greys)), np.zeros(detail.shape)) / len(greys)
    return float(((moved + DETAIL_WEIGHT * detail) * np.outer(*map(np.hanning, detail.shape))).mean())
