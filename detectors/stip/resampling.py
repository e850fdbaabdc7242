"""Brings any clip to one frame rate and size, so that the same action gives the same features."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import cv2
import numpy as np

from vidtext import Frame

FRAMES_PER_SECOND = 25
SHORT_SIDE_PIXELS = 144
MAX_ASPECT = 4  # a narrower strip is scaled by its long side
MAX_GAP_SECONDS = 0.35  # frames further apart show two pictures, and no motion between them


def standard_runs(frames: Iterable[Frame], short_side_pixels: int) -> Iterator[Iterator[np.ndarray]]:
    """Unbroken runs of grey pictures, from 0 to 1. A gap in time or a change of shape starts a new run."""
    run_number, previous = 0, None

    def number(frame: Frame) -> int:
        nonlocal run_number, previous
        if previous is not None:
            gap_seconds = abs(frame.seconds - previous.seconds)
            run_number += gap_seconds > MAX_GAP_SECONDS or frame.image.shape != previous.image.shape
        previous = frame
        return run_number

    for _, run in groupby(frames, number):
        yield _evenly_timed((frame.seconds, _grey(frame.image, short_side_pixels)) for frame in run)


def _grey(image: np.ndarray, short_side_pixels: int) -> np.ndarray:
    height, width = image.shape[:2]
    scale = short_side_pixels / max(min(height, width), max(height, width) / MAX_ASPECT)
    shape = (max(1, round(width * scale)), max(1, round(height * scale)))
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    return cv2.resize(grey, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _evenly_timed(timed: Iterator[tuple[float, np.ndarray]]) -> Iterator[np.ndarray]:
    """Blend neighbours by their timestamps: repeating or dropping frames would make motion jerky."""
    start_seconds, before = next(timed)
    yield before
    before_tick, tick = 0.0, 1
    for seconds, after in timed:
        after_tick = round((seconds - start_seconds) * FRAMES_PER_SECOND, 3)
        while tick <= after_tick:
            share = (tick - before_tick) / (after_tick - before_tick)
            yield cv2.addWeighted(before, 1 - share, after, share, 0)
            tick += 1
        before_tick, before = after_tick, after
