"""The boxes that a model finds in one frame."""

from dataclasses import dataclass

import numpy as np

SURE_PROBABILITY = 0.6  # a box must reach this to be counted or tracked
DUPLICATE_OVERLAP = 0.85


@dataclass(frozen=True, eq=False)
class Sightings:
    """Row by row: a class name, its plain probability, and left, top, right and bottom as fractions."""

    labels: np.ndarray
    probabilities: np.ndarray
    edges: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: np.ndarray | list[int]) -> "Sightings":
        return Sightings(self.labels[rows], self.probabilities[rows], self.edges[rows])

    def sure(self) -> "Sightings":
        """The confident boxes, less those that repeat a better box of their class or a part of one."""
        rows = np.argsort(-self.probabilities, kind="stable")
        ranked = self.take(rows[self.probabilities[rows] >= SURE_PROBABILITY])
        same_class = ranked.labels[:, None] == ranked.labels
        repeats = same_class & (overlap(ranked.edges[:, None], ranked.edges) > DUPLICATE_OVERLAP)
        return ranked.take(~np.tril(repeats, -1).any(axis=1))


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of the smaller box that lies in the larger. Boxes broadcast."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    return sides.clip(0).prod(axis=-1) / np.minimum(size(first), size(second)) ** 2


def size(edges: np.ndarray) -> np.ndarray:
    """The side of a square of the box's area; never zero."""
    return np.sqrt((edges[..., 2:] - edges[..., :2]).prod(axis=-1).clip(1e-8))


def centre(edges: np.ndarray) -> np.ndarray:
    return (edges[..., :2] + edges[..., 2:]) / 2
