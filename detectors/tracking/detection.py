"""One box in one frame, with what the tracker compares: its place, its size and its colours."""

from typing import NamedTuple

import cv2
import numpy as np

from vidtext import Frame

from .geometry import centre, transformed


class Detection(NamedTuple):
    """A box from a model or, with no label, a patch that moves."""

    seconds: float
    shot: int
    edges: np.ndarray  # as fractions of the frame
    scene_edges: np.ndarray  # in frame heights, with the camera's motion taken out
    colours: np.ndarray
    label: str | None = None
    probability: float = 0.0
    is_sure: bool = False
    moves: bool = True

    @classmethod
    def at(cls, frame: Frame, edges: np.ndarray, to_scene: np.ndarray) -> "Detection":
        """`to_scene` is the 3x3 map from this frame to the first of its shot, both in fractions."""
        in_heights = np.diag([frame.image.shape[1] / frame.image.shape[0], 1, 1]) @ to_scene
        return cls(frame.seconds, frame.shot, edges, transformed(edges, in_heights), _colours(frame.image, edges))


class Moment(NamedTuple):
    """All that was detected in one frame."""

    seconds: float
    shot: int
    detections: list[Detection]


def _colours(image: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The root of the colour histogram of a box's middle, so that a dot product is two boxes' likeness."""
    height, width = image.shape[:2]
    middle = (edges * 0.6 + np.tile(centre(edges), 2) * 0.4).clip(0, 1) * ([width - 1, height - 1] * 2)
    left, top, right, bottom = middle.astype(int)
    histogram = cv2.calcHist([image[top : bottom + 1, left : right + 1]], [0, 1, 2], None, [4] * 3, [0, 256] * 3)
    return np.sqrt(histogram.ravel() / histogram.sum())
