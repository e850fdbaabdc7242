"""Passes over keyframes whose colours are so like another's that encoding them would add little."""

import cv2
import numpy as np

from vidtext import Frame

from .exposure import GREY_LEVELS

SIDE_PIXELS, LEVELS = 32, 12


def novel_frames(weights: dict[Frame, int], least_novelty: float) -> dict[Frame, int]:
    """Novelty is a frame's distance from the nearest one kept, times the root of its share of the weight.

    A frame that is passed over leaves its weight to that one. Frames with no colour cannot be told apart, so all stay.
    """
    if all(np.ptp(frame.image[::4, ::4], axis=2).mean() < GREY_LEVELS for frame in weights):
        return weights
    palettes = {frame: _palette(frame.image) for frame in weights}
    first, *others = sorted(weights, key=lambda frame: -weights[frame])
    kept = {first: weights[first]}
    for frame in others:
        distances = {one: 1 - (palettes[one] * palettes[frame]).sum() for one in kept}
        nearest = min(distances, key=distances.__getitem__)
        if distances[nearest] * (weights[frame] / sum(weights.values())) ** 0.5 > least_novelty:
            kept[frame] = weights[frame]
        else:
            kept[nearest] += weights[frame]
    return {frame: kept[frame] for frame in weights if frame in kept}


def _palette(image: np.ndarray) -> np.ndarray:
    """The root of each colour's share, so that one less a dot product is the squared Hellinger distance."""
    small = cv2.resize(image, (SIDE_PIXELS, SIDE_PIXELS), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    colours = small.astype(int) * LEVELS // 256 @ [LEVELS**2, LEVELS, 1]
    return np.sqrt(np.bincount(colours, minlength=LEVELS**3) / len(colours))
