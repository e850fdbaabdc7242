"""What a box looks like, for telling it from others."""

import cv2
import numpy as np

from .geometry import centre


def colours(image: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The root of the colour histogram of a box's middle, so that a dot product is two boxes' likeness."""
    height, width = image.shape[:2]
    middle = (edges * 0.6 + np.tile(centre(edges), 2) * 0.4).clip(0, 1) * ([width - 1, height - 1] * 2)
    left, top, right, bottom = middle.astype(int)
    histogram = cv2.calcHist([image[top : bottom + 1, left : right + 1]], [0, 1, 2], None, [4] * 3, [0, 256] * 3)
    return np.sqrt(histogram.ravel() / histogram.sum())
