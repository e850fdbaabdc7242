"""How the camera moves: still, panning, tilting or zooming."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from vidtext import Evidence, Frame
from vidtext.detection.toolkit import CUT_WATCH

from .tracking import background_transform

MIN_SPEED = 0.03  # of the picture in a second; a slower drift is hard to see
EDGE_LEVELS, STILL_LEVELS = 20, 3  # of 255
MAX_STEPS = 24
NO_BOXES = np.zeros((0, 4))


class CameraDetector:
    """Each movement's probability is its share of the steps from frame to frame."""

    sampling = CUT_WATCH
    thread_safe = True

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        steps = [(before, after) for before, after in pairwise(frames) if before.shot == after.shot]
        movements = Counter(filter(None, (_movement(*step) for step in steps[:: len(steps) // MAX_STEPS + 1])))
        total = movements.total()
        if total and max(movements.values()) <= total / 2:  # no one way prevails
            movements = Counter({"still": movements["still"], "moving": total - movements["still"]})
        for movement, count in movements.most_common(1):
            yield Evidence(movement, "camera", count / total, seconds=round(frames[0].seconds, 3))


def _movement(before: Frame, after: Frame) -> str | None:
    """None if the background cannot be followed."""
    first, second = (cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY) for frame in (before, after))
    edges = cv2.morphologyEx(first, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > EDGE_LEVELS
    if first.shape == second.shape and edges.any() and np.median(cv2.absdiff(first, second)[edges]) < STILL_LEVELS:
        return "still"  # most edges stay where they were, however large whatever passes by
    transform = background_transform(first, second, NO_BOXES)
    if transform is None:
        return None
    right, down, _ = transform @ [0.5, 0.5, 1] - [0.5, 0.5, 1]  # of the background, which goes against the camera
    growth = transform[0, 0] - 1
    amount, movement = max(
        (abs(right), "panning left" if right > 0 else "panning right"),
        (abs(down), "tilting up" if down > 0 else "tilting down"),
        (abs(growth), "zooming in" if growth > 0 else "zooming out"),
    )
    return movement if amount >= MIN_SPEED * (after.seconds - before.seconds) else "still"
