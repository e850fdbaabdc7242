"""Follows the camera's shift through a video, and finds in each frame the patches that move against it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from vidtext import Frame

from .camera import background_shift
from .patches import moving_patches


class Movers(NamedTuple):
    frame: Frame
    grey: np.ndarray
    follows_cut: bool
    patches: np.ndarray  # a row of edges for each, as fractions of the frame
    to_scene: np.ndarray  # as `Detection.at` takes it


class MoverFinder:
    """It is given one video's frames in order, a part at a time, and compares them at `rows` pixels high."""

    def __init__(self, rows: int) -> None:
        self._rows, self._origin = rows, np.zeros(2)
        self._last: tuple[Frame, np.ndarray] | None = None

    def find(self, frames: Sequence[Frame]) -> Iterator[Movers]:
        pictures = [(frame, self._grey(frame.image)) for frame in frames]
        pictures.insert(0, self._last or pictures[0])
        greys = [grey for _, grey in pictures]
        shifts = [
            background_shift(first, second) if (before.shot, first.shape) == (after.shot, second.shape) else None
            for (before, first), (after, second) in pairwise(pictures)
        ]
        for place, ((frame, grey), shift) in enumerate(zip(pictures[1:], shifts, strict=True)):
            sides, patches, around = np.array(grey.shape[::-1]), np.zeros((0, 4)), shifts[place : place + 2]
            self._origin = self._origin if shift is None else self._origin + shift / sides
            if len(around) == 2 and all(one is not None for one in around):
                found = moving_patches(greys[place : place + 3], np.array(around))
                patches = found[0] / np.tile(sides, 2) if found else patches
            to_scene = np.column_stack([np.eye(3, 2), [*-self._origin, 1]])
            yield Movers(frame, grey, shift is None, patches, to_scene)
        self._last = pictures[-1]

    def _grey(self, image: np.ndarray) -> np.ndarray:
        height, width = image.shape[:2]
        columns = int(np.clip(round(self._rows * width / height), 1, 4 * self._rows))
        return cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (columns, self._rows), interpolation=cv2.INTER_AREA)
