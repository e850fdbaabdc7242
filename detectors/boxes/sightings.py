"""The boxes that a model finds in one frame."""

from dataclasses import dataclass

import numpy as np

from ..tracking.geometry import overlap

CONFIDENT_PROBABILITY = 0.6  # a box must reach this to be counted or tracked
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

    def confident(self) -> "Sightings":
        """The confident boxes, less those that repeat a better box of their class or a part of one."""
        rows = np.argsort(-self.probabilities, kind="stable")
        ranked = self.take(rows[self.probabilities[rows] >= CONFIDENT_PROBABILITY])
        same_class = ranked.labels[:, None] == ranked.labels
        repeats = same_class & (overlap(ranked.edges[:, None], ranked.edges) > DUPLICATE_OVERLAP)
        return ranked.take(~np.tril(repeats, -1).any(axis=1))
