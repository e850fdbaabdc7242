"""Estimates the camera's motion between two grey pictures, by phase correlation of their backgrounds."""

from statistics import median

import cv2
import numpy as np

CHANGE_LEVELS = 16  # of 255: a pixel that differs by more has changed
STILL_SHARE = 0.05  # the camera is still if fewer of the pixels have changed
MIN_SHIFT_PIXELS = 0.5
WINDOW = cv2.createHanningWindow((96, 64), cv2.CV_32F)  # phase correlation is biased on sides of odd length
REFINEMENTS = 3  # one pass underestimates a zoom, so each further one measures what is left
MIN_TEXTURE = 0.3  # the deviation of a background's high-pass picture; with less, there is nothing to follow
MIN_CORRELATION = 0.15  # of two backgrounds, after they have been aligned


def background_shift(before: np.ndarray, after: np.ndarray, background: np.ndarray | None = None) -> np.ndarray:
    """How far the background moves right and down, in pixels. `background` is a mask, by default of everything."""
    if cv2.countNonZero(cv2.compare(cv2.absdiff(before, after), CHANGE_LEVELS, cv2.CMP_GT)) < STILL_SHARE * before.size:
        return np.zeros(2)
    shift = _phase_shift(before, after, background)
    return shift * (np.abs(shift).max() >= MIN_SHIFT_PIXELS)


def background_transform(before: np.ndarray, after: np.ndarray, boxes: np.ndarray) -> np.ndarray | None:
    """The shift and zoom as a 3x3 map from places in one picture to the next, in fractions.

    None if the backgrounds cannot be aligned. What lies in `boxes` is not background. A background with
    no texture is taken to stand still.
    """
    if before.shape != after.shape:
        return None
    sides = np.array(before.shape[::-1])
    background = np.ones(before.shape, np.float32)
    for left, top, right, bottom in (boxes.clip(0, 1) * np.tile(sides, 2)).round().astype(int):
        background[top:bottom, left:right] = 0
    if sides.min() < 2 or _high_pass(before, background).std() < MIN_TEXTURE:
        return np.eye(3)
    scale, offset = 1.0, np.zeros(2)
    for _ in range(REFINEMENTS):
        offset += _phase_shift(_warped(before, scale, offset), after, background)
        growth = _zoom(_warped(before, scale, offset), after, background)
        scale, offset = scale * (1 + growth), offset + growth * (offset - sides / 2)
    aligned, target = (_high_pass(grey, background) for grey in (_warped(before, scale, offset), after))
    if np.vdot(aligned, target) <= MIN_CORRELATION * np.linalg.norm(aligned) * np.linalg.norm(target):
        return None
    return np.vstack([np.column_stack([scale * np.eye(2), offset / sides]), [0, 0, 1]])


def _zoom(before: np.ndarray, after: np.ndarray, background: np.ndarray) -> float:
    """The share by which the background grows. Its halves must move apart, or together, along both axes."""
    growths = [0.0]
    for axis in (0, 1):
        halves = zip(*(np.array_split(each, 2, axis) for each in (before, after, background)), strict=True)
        first, second = (_phase_shift(*half)[1 - axis] for half in halves)
        growths.append((second - first) / (before.shape[axis] / 2))
    return median(growths)


def _phase_shift(before: np.ndarray, after: np.ndarray, background: np.ndarray | None) -> np.ndarray:
    shift = np.array(cv2.phaseCorrelate(_high_pass(before, background), _high_pass(after, background), WINDOW)[0])
    return shift * np.divide(before.shape, WINDOW.shape)[::-1]


def _high_pass(grey: np.ndarray, background: np.ndarray | None) -> np.ndarray:
    """The fine detail, with its contrast capped so that a wide background outweighs a small, bright actor."""
    small = cv2.resize(grey, WINDOW.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (5, 5))).clip(-3, 3)
    return detail if background is None else detail * cv2.resize(background, WINDOW.shape[::-1])


def _warped(grey: np.ndarray, scale: float, offset: np.ndarray) -> np.ndarray:
    matrix = np.column_stack([scale * np.eye(2), offset])
    return cv2.warpAffine(grey, matrix, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
