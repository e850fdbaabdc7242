"""Where one picture differs from another by more than a camera's grain and flicker."""

import numpy as np
from PIL import Image

GRID_ROWS = 48
CHANGE_LEVELS = 10  # of 255
NOISE_FACTOR = 4  # times the median difference, which in a steady shot is the grain's
MIN_MOVING_SHARE = 0.002  # of the pixels


def small_grey(image: np.ndarray) -> np.ndarray:
    rows, columns = image.shape[:2]
    size = min(max(1, round(GRID_ROWS * columns / rows)), 4 * GRID_ROWS), GRID_ROWS
    return np.asarray(Image.fromarray(image).convert("L").resize(size, Image.Resampling.BOX), np.int16)


def changed_pixels(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of two `small_grey` pictures. A change in the overall brightness does not count."""
    if before.shape != after.shape:
        return np.ones(after.shape, bool)
    difference = after - before
    difference = np.abs(difference - np.median(difference[::4, ::4]))
    return difference > np.clip(NOISE_FACTOR * np.median(difference[::4, ::4]), CHANGE_LEVELS, 2 * CHANGE_LEVELS)
