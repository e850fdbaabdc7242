"""Streams a clip through Harris3D at every scale."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from vidtext import Frame
from vidtext.detection.toolkit import usable_cores

from .descriptors import DESCRIPTOR_LENGTH
from .harris import Harris3D, Points, gaussian
from .resampling import SHORT_SIDE_PIXELS, standard_runs

SPATIAL_VARIANCES = (4, 8)
TEMPORAL_VARIANCES = (2, 4)
PYRAMID_LEVELS = 3
SCALES = tuple(product(range(PYRAMID_LEVELS), SPATIAL_VARIANCES, TEMPORAL_VARIANCES))
BLOCK_FRAMES = 32  # more than the filters' delay, so that the first block reaches every one of them
MAX_DESCRIPTORS = 20_000


def extract_descriptors(
    frames: Iterable[Frame], *, threads: int | None = None, short_side_pixels: int = SHORT_SIDE_PIXELS
) -> np.ndarray:
    """A row for each interest point, or for a fair sample of them in a long clip."""
    random = np.random.default_rng(0)
    kept, random_keys = np.empty((0, DESCRIPTOR_LENGTH), np.float16), np.empty(0)
    # The scales run side by side, so threads inside each product would only get in the way.
    with threadpool_limits(1, "blas"):
        for run in standard_runs(frames, short_side_pixels):
            for by_scale in find_points(run, threads=threads):
                kept = np.vstack([kept, *(points.descriptors for points in by_scale)], dtype=np.float16)
                random_keys = np.append(random_keys, random.random(len(kept) - len(random_keys)))
                if len(kept) > MAX_DESCRIPTORS:
                    drawn = np.argsort(random_keys)[:MAX_DESCRIPTORS]
                    kept, random_keys = kept[drawn], random_keys[drawn]
    return kept


def find_points(pictures: Iterator[np.ndarray], *, threads: int | None = None) -> Iterator[list[Points]]:
    """For each block of one or more grey pictures, the points of each of SCALES."""
    finders = {scale: Harris3D(*scale[1:]) for scale in SCALES}

    def push(level: int, spatial_variance: int, block: np.ndarray, last: bool) -> list[Points]:
        kernel, blurred = gaussian(spatial_variance), np.empty_like(block)
        for picture, target in zip(block, blurred, strict=True):
            cv2.sepFilter2D(picture, -1, kernel, kernel, dst=target)
        return [finders[level, spatial_variance, each].push(blurred, last=last) for each in TEMPORAL_VARIANCES]

    with ThreadPoolExecutor(threads or usable_cores()) as pool:
        block = list(islice(pictures, BLOCK_FRAMES))
        while block:
            following = list(islice(pictures, BLOCK_FRAMES))
            jobs = []
            for level in range(PYRAMID_LEVELS):
                stack = np.array(block)
                jobs += [pool.submit(push, level, each, stack, not following) for each in SPATIAL_VARIANCES]
                block = [cv2.pyrDown(picture) for picture in block]
            yield [points for job in jobs for points in job.result()]
            block = following
