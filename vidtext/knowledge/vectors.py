"""The mined nouns and verb phrases as text vectors, so that describing never runs the text tower."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vidtext.core.quantization import quantize_rows

FILE, MOTION_FILE = "vectors.npz", "motion-vectors.npz"  # in the picture model's space, and the video model's
RANK = 320  # these few dimensions hold nearly all that tells the texts apart


@dataclass(frozen=True)
class LabelVectors:
    """A label's vector is `mean + basis @ (codes[label] * scales[label])`."""

    labels: list[str]
    kinds: np.ndarray  # actor, object, scene, intangible, activity, or of a noun: count, colour
    nouns: list[str]  # an activity's object, or what a count or colour is of
    mean: np.ndarray
    basis: np.ndarray
    codes: np.ndarray
    scales: np.ndarray

    @classmethod
    def compress(
        cls, labels: list[str], kinds: list[str], nouns: list[str], vectors: np.ndarray, rank: int = RANK
    ) -> "LabelVectors":
        mean = vectors.mean(axis=0)
        centred = vectors - mean
        basis = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -rank:].astype(np.float16)
        projected = centred @ basis.astype(np.float32)
        codes, scales = quantize_rows(projected)
        return cls(labels, np.array(kinds), nouns, mean, basis, codes, scales[:, 0])

    @classmethod
    def load(cls, folder: Path, name: str = FILE) -> "LabelVectors":
        with np.load(folder / name) as arrays:
            labels, kinds, nouns = zip(
                *(row.split("\t") for row in arrays["names"].tobytes().decode().split("\n")), strict=True
            )
            numbers = (arrays[name] for name in ("mean", "basis", "codes", "scales"))
            return cls(list(labels), np.array(kinds), list(nouns), *numbers)

    @staticmethod
    def load_mean(folder: Path, name: str = FILE) -> np.ndarray:
        """The mean alone, which is all that search needs."""
        with np.load(folder / name) as arrays:
            return arrays["mean"]

    def save(self, folder: Path, name: str = FILE) -> None:
        names = "\n".join(map("\t".join, zip(self.labels, self.kinds, self.nouns, strict=True)))
        np.savez(
            folder / name,
            names=np.frombuffer(names.encode(), np.uint8),
            mean=self.mean,
            basis=self.basis,
            codes=self.codes,
            scales=self.scales,
        )

    def only(self, labels: Collection[str]) -> "LabelVectors":
        rows = [row for row, label in enumerate(self.labels) if label in labels]
        names, nouns = ([listed[row] for row in rows] for listed in (self.labels, self.nouns))
        return LabelVectors(names, self.kinds[rows], nouns, self.mean, self.basis, self.codes[rows], self.scales[rows])

    @cached_property
    def _basis(self) -> np.ndarray:
        return self.basis.astype(np.float32)

    def cosines(self, picture: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        # Not BLAS: its threads would spin against the encoder's, and its sums depend on their number.
        products = np.einsum("ij,j->i", self.codes[rows], np.einsum("i,ij->j", picture, self._basis))
        return products * self.scales[rows] + (self.mean * picture).sum()

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        return self.mean + (self.codes[rows] * self.scales[rows, None]) @ self._basis.T
