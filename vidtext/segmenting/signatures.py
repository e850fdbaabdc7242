"""A small summary of a frame, by which frames are compared."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from vidtext.video.change import changed_pixels, small_grey

_SIDE = 32
EXPOSURE_LEVELS = 6  # of 255: a smaller change of the mean brightness is not looked into
SAME_VIEW_CORRELATION = 0.6  # python -m benchmarks.quality.exposure scores other values


class FrameSignature(NamedTuple):
    pixels: np.ndarray  # the whole picture, at _SIDE x _SIDE
    layout: np.ndarray  # its colours on a coarse grid
    palette: np.ndarray  # each colour's share
    grey: np.ndarray
    brightness: float

    @classmethod
    def of(cls, image: np.ndarray) -> "FrameSignature":
        pixels = np.asarray(Image.fromarray(image).resize((_SIDE, _SIDE), Image.Resampling.BOX))
        return cls._of_pixels(pixels, small_grey(image))

    @classmethod
    def _of_pixels(cls, pixels: np.ndarray, grey: np.ndarray) -> "FrameSignature":
        colours = pixels.reshape(-1, 3) // 52 @ np.array([25, 5, 1])
        palette = np.bincount(colours, minlength=125) / len(colours)
        return cls(pixels, np.asarray(Image.fromarray(pixels).reduce(4)) / 255, palette, grey, float(pixels.mean()))

    def raw_distance(self, other: "FrameSignature") -> float:
        return float(np.abs(self.layout - other.layout).mean() + np.abs(self.palette - other.palette).sum() / 4)

    def distance(self, other: "FrameSignature") -> float:
        """How unlike they are. If they show one view at two exposures, the exposure does not count."""
        distances = [self.raw_distance(other)]
        if abs(self.brightness - other.brightness) > EXPOSURE_LEVELS:
            for one, target in ((self, other), (other, self)):  # only one way can undo clipped shadows or highlights
                if _correlation((matched := one._exposed_like(target)).pixels, target.pixels) > SAME_VIEW_CORRELATION:
                    distances.append(matched.raw_distance(target))
        return min(distances)

    def moved_share(self, other: "FrameSignature") -> float:
        return float(changed_pixels(self.grey, other.grey).mean())

    def _exposed_like(self, other: "FrameSignature") -> "FrameSignature":
        """After the one tone curve, for all three colours, that gives it the other's histogram."""
        counts, wanted = (np.bincount(one.pixels.ravel(), minlength=256) for one in (self, other))
        curve = wanted.cumsum().searchsorted(counts.cumsum() - counts / 2).astype(np.uint8)
        return self._of_pixels(curve[self.pixels], self.grey)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Of their brightness from place to place. It is 0 if either is flat."""
    ours, theirs = (sums - sums.mean() for sums in (one.sum(axis=2, dtype=float) for one in (first, second)))
    return float((ours * theirs).sum() / np.sqrt(np.square(ours).sum() * np.square(theirs).sum() + 1))
