"""Picks the few frames that stand for all the others, since each encoding is a large share of a clip's cost."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from vidtext import Frame

MIN_GAIN = 0.01  # a frame is worth encoding if it brings the others this much nearer to an encoded one


def select_keyframes(frames: Sequence[Frame], max_count: int) -> dict[int, int]:
    """The index of each chosen frame, in order, with the number of frames that are nearest to it."""
    pictures = (Image.fromarray(frame.image) for frame in frames)
    thumbnails = np.array([picture.resize((12, 12), Image.Resampling.BOX) for picture in pictures]) / 255
    distances = np.abs(thumbnails[:, None] - thumbnails[None]).mean(axis=(2, 3, 4))
    chosen: list[int] = []
    nearest = np.ones(len(frames))
    while len(chosen) < max_count:
        gains = np.maximum(nearest - distances, 0).mean(axis=1)
        if chosen and gains.max() < MIN_GAIN:
            break
        chosen.append(int(gains.argmax()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    chosen.sort()
    return dict(zip(chosen, np.bincount(distances[chosen].argmin(axis=0)).tolist(), strict=True))
