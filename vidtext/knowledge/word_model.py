"""Predicts from a picture how much people's captions would use each word."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from vidtext.core.quantization import quantize_rows

FILE = "word-model.npz"


@dataclass(frozen=True)
class WordModel:
    """A kernel ridge regression, fitted on captioned stills. It holds no picture and no caption.

    A word's use is the share of captions that have it, to the power of 0.3. The last column stands for unknown words.
    """

    lemmas: list[str]
    usual_uses: np.ndarray
    noun_shares: np.ndarray  # how often the lemma is a noun, rather than a verb or another kind of word
    rarities: np.ndarray  # the inverse document frequency
    mean: np.ndarray
    basis: np.ndarray  # the directions in which pictures differ most
    sharpness: np.ndarray  # of the kernel
    examples: np.ndarray  # the stills' unit vectors along the basis
    loadings: np.ndarray  # what likeness to each still adds to each factor
    directions: np.ndarray  # what each factor adds to each word's use

    @classmethod
    def load(cls, path: Path) -> "WordModel":
        with np.load(path) as arrays:
            found = {one.name: arrays[one.name].astype(np.float32) for one in fields(cls)[1:]}
            found["directions"] *= arrays["scales"]
            return cls(arrays["lemmas"].tobytes().decode().split("\n"), **found)

    def save(self, folder: Path) -> None:
        arrays = {one.name: getattr(self, one.name).astype(np.float16) for one in fields(self)[1:]}
        # Only these bear 8 bits. The loadings are large and nearly cancel, so rounding them would swamp a word's use.
        arrays["directions"], arrays["scales"] = quantize_rows(self.directions.astype(np.float32))
        lemmas = np.frombuffer("\n".join(self.lemmas).encode(), np.uint8)
        np.savez(folder / FILE, allow_pickle=False, lemmas=lemmas, **arrays)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {lemma: column for column, lemma in enumerate(self.lemmas)}

    def columns_of(self, lemmas: Sequence[str]) -> np.ndarray:
        return np.array([self.columns.get(lemma, -1) for lemma in lemmas], int)

    def is_mostly_a_noun(self, lemma: str) -> bool:
        return lemma in self.columns and bool(self.noun_shares[self.columns[lemma]] > 0.5)

    def uses(self, pictures: np.ndarray) -> np.ndarray:
        """A row for each picture, and a column for each word."""
        queries = _times(pictures - self.mean, self.basis)
        queries /= np.linalg.norm(queries, axis=1, keepdims=True) + 1e-9
        likeness = np.exp(self.sharpness * (_times(queries, self.examples) - 1))
        return self.usual_uses + _times(_times(likeness, self.loadings), self.directions)


def _times(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    # Not BLAS: its threads would spin against the encoder's, and its sums depend on their number.
    return np.einsum("kj,ij->ki", matrix, np.ascontiguousarray(rows, np.float32)).T
