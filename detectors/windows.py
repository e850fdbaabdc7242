"""Picks the stretch of a part where most moves, and crops it to the movers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from vidtext import Frame
from vidtext.detection.toolkit import MIN_MOVING_SHARE, WINDOW_SECONDS, changed_pixels, small_grey

from .exposure import evened_out

MARGIN = 1.5  # a crop's side, over that of the box that holds the movement
MIN_CROP = 0.35  # of the picture's shorter side; any smaller is too blurred
OUTLYING_PERCENT = 4  # of the changed pixels, on each side of that box
MAX_STRETCH = 1.4  # the most that a crop is squeezed to make it square


class Window(NamedTuple):
    pictures: np.ndarray  # frames x side x side x 3
    start_seconds: float
    end_seconds: float


def busiest_window(frames: Sequence[Frame], count: int, side_pixels: int) -> Window | None:
    """None if nothing moves."""
    frames = [frame for frame in frames if frame.image.shape == frames[len(frames) // 2].image.shape]
    greys = [small_grey(frame.image) for frame in frames]
    changes = np.array([changed_pixels(*pair) for pair in pairwise(greys)])
    if not len(changes):
        return None
    shares = changes.mean(axis=(1, 2))
    if np.count_nonzero(shares > MIN_MOVING_SHARE) < min(2, len(shares)):
        return None
    times = np.array([frame.seconds for frame in frames])
    within_shot = [before.shot == after.shot for before, after in pairwise(frames)]
    totals = np.cumsum([0, *(shares * within_shot) ** 0.5])
    lasts = (times.searchsorted(times + WINDOW_SECONDS, "right") - 1).clip(np.arange(len(times)) + 1, len(times) - 1)
    first = int((totals[lasts] - totals).argmax())
    last = int(lasts[first])
    chosen = np.linspace(first, last, count).round().astype(int)
    boxes = _crops(changes[first:last], chosen - first)
    pictures = [_cropped(frames[index].image, box, side_pixels) for index, box in zip(chosen, boxes, strict=True)]
    return Window(evened_out(np.vstack(pictures)).reshape(count, side_pixels, -1, 3), *times[[first, last]].tolist())


def _crops(changes: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """A box for each moment, in fractions. It keeps one size, and follows the movers at a steady pace."""
    steps, *places = np.nonzero(changes)
    points, picture = np.column_stack(places[::-1]) + 0.5, np.array(changes.shape[:0:-1], float)
    if not len(steps):
        return np.tile([0.0, 0.0, 1.0, 1.0], (len(moments), 1))
    times = steps - steps.mean()
    pace = np.einsum("i,ij->j", times, points) / (np.square(times).sum() + len(times))
    low, high = np.percentile(points - np.outer(times, pace), [OUTLYING_PERCENT, 100 - OUTLYING_PERCENT], axis=0)
    size = np.minimum(picture, max(MARGIN * (high - low).max(), MIN_CROP * picture.min()))
    size = np.minimum(size, MAX_STRETCH * size.min())
    centres = (low + high) / 2 + np.outer(moments - 0.5 - steps.mean(), pace)
    corners = (centres - size / 2).clip(0, picture - size)
    return np.hstack([corners, corners + size]) / np.tile(picture, 2)


def _cropped(image: np.ndarray, box: np.ndarray, side_pixels: int) -> np.ndarray:
    left, top, right, bottom = box * (image.shape[1::-1] * 2)
    crop = image[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))]
    return cv2.resize(crop, (side_pixels, side_pixels), interpolation=cv2.INTER_LINEAR)
