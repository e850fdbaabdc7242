"""Harris3D (Laptev 2005) at one scale, on a video that arrives in blocks of frames."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from .descriptors import describe_points, patch_radius_frames

HARRIS_K = 0.0005
MIN_RESPONSE = 1e-14  # for grey levels from 0 to 1; compression noise stays below it
INTEGRATION_FACTOR = 2  # the variances of the window, over those of the smoothing
PRODUCTS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))  # xx, yy, tt, xy, xt, yt


class Points(NamedTuple):
    """Row by row: frame, y and x in the pixels of the point's pyramid level; and HOG then HOF."""

    places: np.ndarray
    descriptors: np.ndarray


def gaussian(variance: float) -> np.ndarray:
    radius = round(3 * math.sqrt(variance))
    return cv2.getGaussianKernel(2 * radius + 1, math.sqrt(variance), cv2.CV_32F).ravel()


class Window:
    """Keeps the end of each block for the next, so that filtering block by block equals filtering whole."""

    def __init__(self, radius: int, *, repeat_ends: bool = True) -> None:
        self.radius = radius
        self._repeats = radius if repeat_ends else 0
        self._kept: np.ndarray | None = None

    def slide(self, block: np.ndarray, last: bool) -> np.ndarray:
        """The frames that now have `radius` neighbours on each side, with those neighbours."""
        head = block[:1].repeat(self._repeats, axis=0) if self._kept is None else self._kept
        tail = block[-1:].repeat(self._repeats if last else 0, axis=0)
        joined = np.concatenate([head, block, tail])
        self._kept = joined[-2 * self.radius :].copy()
        return joined


class Harris3D:
    """Finds and describes the corners in space and time at one spatial and one temporal variance.

    The second moments are smooth, so they are kept at every second pixel, for a quarter of the work.
    """

    def __init__(self, spatial_variance: float, temporal_variance: float) -> None:
        self._variances = spatial_variance, temporal_variance
        self._smoothing = gaussian(temporal_variance)
        self._temporal_window = gaussian(INTEGRATION_FACTOR * temporal_variance)
        # pyrDown itself blurs with a variance of 1, and halving the size quarters the rest.
        self._spatial_window = gaussian((INTEGRATION_FACTOR * spatial_variance - 1) / 4)
        self._pictures = Window(len(self._smoothing) // 2 + 1)
        self._products = Window(len(self._temporal_window) // 2)
        self._gradients = Window(self._products.radius)
        self._fields = Window(patch_radius_frames(temporal_variance), repeat_ends=False)
        self._frames_done = 0

    def push(self, blurred: np.ndarray, *, last: bool) -> Points:
        """Take the next frames, already blurred by the spatial variance; give the points now settled."""
        smooth = _filter_time(self._pictures.slide(blurred, last), self._smoothing)
        gradients, products = self._differentiate(smooth)
        moments = _filter_time(self._products.slide(products, last), self._temporal_window)
        gradients = self._gradients.slide(gradients, last)[self._gradients.radius :][: len(moments)]
        fields = self._fields.slide(_fields(gradients, moments), last)
        places = _peaks(fields[:, 0], self._fields.radius)
        descriptors = describe_points(fields, places, *self._variances)
        places = places * [1, 2, 2] + [self._frames_done, 0, 0]
        self._frames_done += max(0, len(fields) - 2 * self._fields.radius)
        return Points(places, descriptors)

    def _differentiate(self, smooth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Frame by frame, so that the full-size products stay in the processor's cache."""
        count, height, width = smooth.shape
        half = ((height + 1) // 2, (width + 1) // 2)
        gradients = np.empty((count - 2, 2, *half), np.float32)
        products = np.empty((count - 2, len(PRODUCTS), *half), np.float32)
        for index in range(count - 2):
            before, now, after = smooth[index : index + 3]
            slopes = (
                cv2.Sobel(now, -1, 1, 0, ksize=1, scale=0.5),
                cv2.Sobel(now, -1, 0, 1, ksize=1, scale=0.5),
                cv2.addWeighted(after, 0.5, before, -0.5, 0),
            )
            gradients[index] = slopes[0][::2, ::2], slopes[1][::2, ::2]
            for product, (first, second) in zip(products[index], PRODUCTS, strict=True):
                halved = cv2.pyrDown(slopes[first] * slopes[second])
                cv2.sepFilter2D(halved, -1, self._spatial_window, self._spatial_window, dst=product)
        return gradients, products


def _filter_time(frames: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Convolve along the first axis, where the kernel fits, as one product with a banded matrix."""
    band = np.zeros((len(frames) - len(kernel) + 1, len(frames)), np.float32)
    rows = np.arange(len(band))[:, None]
    band[rows, rows + np.arange(len(kernel))] = kernel
    return np.tensordot(band, frames, axes=1)


def _fields(gradients: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """For each frame: the Harris response, the gradient (x, y), and the Lucas-Kanade flow (x, y)."""
    xx, yy, tt, xy, xt, yt = moments.swapaxes(0, 1)
    spatial = xx * yy - xy * xy
    along_x, along_y = xy * yt - yy * xt, xy * xt - xx * yt
    trace = xx + yy + tt
    response = tt * spatial + xt * along_x + yt * along_y - HARRIS_K * trace * trace * trace
    spatial += 1e-10  # a flat patch has no flow
    return np.stack([response, *gradients.swapaxes(0, 1), along_x / spatial, along_y / spatial], axis=1)


def _peaks(response: np.ndarray, margin_frames: int) -> np.ndarray:
    """The places that are strong enough, off the border, and no lower than any of their 26 neighbours."""
    near = response[margin_frames - 1 : len(response) - margin_frames + 1]
    highest = np.maximum(np.maximum(near[:-2], near[2:]), near[1:-1])
    highest = np.maximum(np.maximum(highest[:, :-2], highest[:, 2:]), highest[:, 1:-1])
    highest = np.maximum(np.maximum(highest[..., :-2], highest[..., 2:]), highest[..., 1:-1])
    inner = near[1:-1, 1:-1, 1:-1]
    found = np.flatnonzero((inner == highest) & (inner > MIN_RESPONSE))
    return np.column_stack(np.unravel_index(found, inner.shape)) + np.array([margin_frames, 1, 1])
