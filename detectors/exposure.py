"""Makes a dim, grainy picture more like those that the models learnt from."""

from importlib.resources import files

import cv2
import numpy as np

NIGHT_SHIFT_FILE = files("vidtext_weights") / "night.npy"
GREY_LEVELS = 6  # the mean spread of a pixel's three colours, in a picture that has none
DIM_LEVEL = 150  # of 255: a picture is dim if hardly any of it is brighter
MAX_GAIN = 2.5
GRAIN_FACTOR = 6  # differences up to this many times the grain's are smoothed away


def is_night(image: np.ndarray) -> bool:
    """Dim and grey, as from an infrared camera."""
    pixels = image[::4, ::4]
    return bool(np.percentile(pixels.max(axis=2), 99) < DIM_LEVEL and np.ptp(pixels, axis=2).mean() < GREY_LEVELS)


def as_by_day(vector: np.ndarray) -> np.ndarray:
    """A night picture's SigLIP embedding, less what all such pictures have in common."""
    return vector - np.load(str(NIGHT_SHIFT_FILE))


def evened_out(image: np.ndarray) -> np.ndarray:
    """A picture that is not dim stays as it is."""
    darkest, brightest = np.percentile(image[::4, ::4].max(axis=2), [1, 99])
    if brightest >= DIM_LEVEL:
        return image
    light, *colours = cv2.split(cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2YCrCb))
    grain = cv2.absdiff(light, cv2.blur(light, (3, 3))).mean()
    planes = [cv2.bilateralFilter(light, 5, GRAIN_FACTOR * grain, 2), *(cv2.blur(one, (9, 9)) for one in colours)]
    smooth = cv2.cvtColor(cv2.merge(planes), cv2.COLOR_YCrCb2RGB)
    gain = min(MAX_GAIN, 230 / max(1, brightest - darkest))
    return cv2.addWeighted(smooth, gain, smooth, 0, -gain * darkest)
