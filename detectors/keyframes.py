"""Picks the few frames that stand for all the others, since each encoding is a large share of a clip's cost."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from vidtext import Frame
from vidtext.detection.toolkit import MIN_MOVING_SHARE, changed_pixels, small_grey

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


def changed_frames(frames: Sequence[Frame], seen: Sequence[Frame]) -> Iterator[tuple[Frame, int]]:
    """In turn, the frame with most pixels that are new beside those seen so far, and how many frames are most like it.

    Somebody who is small in the picture hardly changes the thumbnail by which keyframes are chosen.
    """
    greys = {frame: small_grey(frame.image) for frame in frames}

    def changes_from(other: Frame) -> np.ndarray:
        return np.array([changed_pixels(greys[other], grey).mean() for grey in greys.values()])

    least = np.min([changes_from(one) for one in seen], axis=0)
    while least.max() > MIN_MOVING_SHARE:
        changes = changes_from(frame := frames[int(least.argmax())])
        yield frame, int(np.count_nonzero(changes < least))
        least = np.minimum(least, changes)
