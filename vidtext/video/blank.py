"""Tells a frame with nothing to see from a dim or plain scene, and a title card from a picture."""

import numpy as np
from PIL import Image

from vidtext.core.evidence import Frame

_SIDE = 64
_FLAT_LEVELS = 6  # of 255: less than this between the darkest and brightest spots shows nothing
_MAX_MARKED_SHARE, _MIN_EDGE_SHARE = 0.3, 0.4
_CYCLES = np.hypot(*np.meshgrid(np.fft.rfftfreq(_SIDE, 1 / _SIDE), np.fft.fftfreq(_SIDE, 1 / _SIDE)))
_COARSE, _FINE = (_CYCLES > 0) & (_CYCLES < 2.5), (_CYCLES >= 4) & (_CYCLES < 9)


def is_blank(frame: Frame) -> bool:
    """Whether the frame is one flat colour, black included, or nothing but noise."""
    if _is_plainly_a_scene(frame.image):
        return False
    small = np.asarray(Image.fromarray(frame.image).resize((_SIDE, _SIDE), Image.Resampling.BOX))
    planes = np.ascontiguousarray(small.transpose(2, 0, 1), np.float32)
    if np.ptp(planes, axis=(1, 2)).max() < _FLAT_LEVELS:
        return True
    return _is_noise(max(planes, key=np.var))


def is_card(image: np.ndarray) -> bool:
    """Whether it is a title card or a slide: marks that are mostly edges, on a ground of one flat colour."""
    green = image[::2, ::2, 1].astype(np.int16)
    ground = np.bincount(green.ravel()).argmax()
    marks = np.abs(green - ground) > _FLAT_LEVELS
    if marks.mean() > _MAX_MARKED_SHARE or min(green.shape) < 2:
        return False
    edges = np.abs(np.diff(green, axis=0)[:, 1:]) + np.abs(np.diff(green, axis=1)[1:]) > 6 * _FLAT_LEVELS
    return bool(edges.sum() > _MIN_EDGE_SHARE * marks.sum())


def _is_plainly_a_scene(image: np.ndarray) -> bool:
    """A quick look, which settles most frames: much of the contrast is between a 4x4 grid's cells."""
    rows, columns = (np.arange(32) * side // 32 for side in image.shape[:2])
    green = image[rows[:, None], columns, 1].astype(np.float32)
    between_cells = green.reshape(4, 8, 4, 8).mean(axis=(1, 3)).var()
    return bool(between_cells > max(_FLAT_LEVELS**2, 0.2 * green.var()))


def _is_noise(plane: np.ndarray) -> bool:
    """Scenes have far more contrast at large scales than at small, or one thing that stands out."""
    plane = plane - plane.mean()
    power = np.abs(np.fft.rfft2(plane)) ** 2
    even_across_scales = (
        power[_COARSE].mean() < 5 * np.median(power[_FINE]) or power[_COARSE].sum() < 0.03 * power.sum()
    )
    patches = plane.reshape(_SIDE // 4, 4, _SIDE // 4, 4).mean(axis=(1, 3))
    nothing_stands_out = (patches**4).mean() < 5 * (patches**2).mean() ** 2
    no_pattern = power.max() < 0.08 * power.sum()
    return bool(even_across_scales and nothing_stands_out and no_pattern)
