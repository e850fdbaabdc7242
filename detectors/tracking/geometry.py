"""Measures boxes. `edges` ends in an axis of left, top, right and bottom."""

import numpy as np


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of the smaller box that lies in the larger. Boxes broadcast."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    return sides.clip(0).prod(axis=-1) / np.minimum(size(first), size(second)) ** 2


def size(edges: np.ndarray) -> np.ndarray:
    """The side of a square of the box's area; never zero."""
    return np.sqrt((edges[..., 2:] - edges[..., :2]).prod(axis=-1).clip(1e-8))


def centre(edges: np.ndarray) -> np.ndarray:
    return (edges[..., :2] + edges[..., 2:]) / 2


def transformed(edges: np.ndarray, transform: np.ndarray) -> np.ndarray:
    """The boxes after a 3x3 map that shifts and scales."""
    return (edges.reshape(-1, 2) @ transform[:2, :2].T + transform[:2, 2]).reshape(edges.shape)
