"""Measures how the background shifts between two frames, so that a pan is not taken for movement."""

import cv2
import numpy as np

WIDTH_PIXELS = 320
MIN_CORNERS = 12
MIN_AGREEING_SHARE = 0.15


def small_grey(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    scale = WIDTH_PIXELS / max(height, width)
    shape = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), shape, interpolation=cv2.INTER_AREA)


def background_shift(before: np.ndarray, after: np.ndarray, boxes: np.ndarray) -> np.ndarray | None:
    """The 3x3 map from places in one grey picture to the next, both in fractions; None across a cut.

    What lies in `boxes` is not background. A background with no texture is taken to stand still.
    """
    if before.shape != after.shape:
        return None
    height, width = before.shape
    mask = np.full_like(before, 255)
    for left, top, right, bottom in (boxes.clip(0, 1) * [width, height, width, height]).round().astype(int):
        mask[top:bottom, left:right] = 0
    corners = cv2.goodFeaturesToTrack(before, 200, 0.01, 6, mask=mask)
    if corners is None or len(corners) < MIN_CORNERS:
        return np.eye(3)
    moved, _, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, None, winSize=(15, 15), maxLevel=4)
    back, _, _ = cv2.calcOpticalFlowPyrLK(after, before, moved, None, winSize=(15, 15), maxLevel=4)
    followed = np.linalg.norm(back - corners, axis=-1).ravel() < 1.5
    needed = max(MIN_CORNERS / 2, MIN_AGREEING_SHARE * len(corners))
    if followed.sum() < needed:
        return None
    shift, agreeing = cv2.estimateAffinePartial2D(corners[followed], moved[followed])
    if shift is None or agreeing.sum() < needed:
        return None
    to_pixels = np.diag([width, height, 1.0])
    return np.linalg.inv(to_pixels) @ np.vstack([shift, [0, 0, 1]]) @ to_pixels


def carry(edges: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Where boxes would be after the shift, had they stood still."""
    return (edges.reshape(-1, 2) @ shift[:2, :2].T + shift[:2, 2]).reshape(-1, 4)
