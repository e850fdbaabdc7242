"""Finds movers with no model: patches that differ from the pictures before and after, less the camera's shift."""

from collections.abc import Sequence

import cv2
import numpy as np

from .camera import CHANGE_LEVELS

NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
MIN_PATCH_PIXELS = 6
MAX_CHANGED_SHARE = 0.06  # more than this is a close-up, a cut or a moving camera
MAX_PATCHES = 8


def moving_patches(greys: Sequence[np.ndarray], shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The largest patches in the middle one of three pictures: their edges and their centroids, in pixels.

    `shifts` are the background's, in the two steps. None if too much has changed.
    """
    before, here, after = greys
    changed = _differs(here, before, shifts[0]) & _differs(here, after, -shifts[1])
    if changed.mean() > MAX_CHANGED_SHARE:
        return None
    joined = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 5), np.uint8))
    _, _, stats, centroids = cv2.connectedComponentsWithStats(joined)
    corners, sides, areas = stats[1:, :2], stats[1:, 2:4], stats[1:, 4]
    largest = np.argsort(-areas, kind="stable")[: min(MAX_PATCHES, (areas >= MIN_PATCH_PIXELS).sum())]
    return np.hstack([corners, corners + sides])[largest], centroids[1:][largest]


def _differs(here: np.ndarray, other: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Where `here` is unlike anything within a pixel in `other`, so that a shaking edge is no change."""
    if shift.any():
        move = np.column_stack([np.eye(2), shift])
        other = cv2.warpAffine(other, move, here.shape[::-1], here.copy(), borderMode=cv2.BORDER_TRANSPARENT)
    brighter, darker = (
        cv2.subtract(here, cv2.dilate(other, NEIGHBOURS)),
        cv2.subtract(cv2.erode(other, NEIGHBOURS), here),
    )
    return cv2.max(brighter, darker) > CHANGE_LEVELS
