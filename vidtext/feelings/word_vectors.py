"""Word vectors for the paper's vec model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vidtext.core.quantization import quantize_rows

FILE = "feelings-words.npz"


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    steps: np.ndarray

    @classmethod
    def of(cls, words: list[str], vectors: np.ndarray) -> "WordVectors":
        return cls(words, quantize_rows(vectors)[0])  # only directions are used, so the scales can go

    @classmethod
    def load(cls, folder: Path) -> "WordVectors":
        with np.load(folder / FILE) as arrays:
            return cls(arrays["words"].tolist(), arrays["steps"])

    def save(self, path: Path) -> None:
        np.savez_compressed(path, allow_pickle=False, words=self.words, steps=self.steps)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def sum_of(self, words: Sequence[str]) -> np.ndarray:
        """The direction of the words' sum, or zeros if none has a vector."""
        vectors = self.steps[[self._rows[word] for word in words if word in self]].astype(np.float32)
        total = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).sum(axis=0)
        return total / (np.linalg.norm(total) or 1)
