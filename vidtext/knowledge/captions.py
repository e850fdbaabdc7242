"""What people said of many clips, as a vector and some statistics for each group of captions. It holds no caption."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.core.quantization import quantize_rows

FILE = "captions.npz"
STATISTICS = ("lemmas", "subjects", "actions", "adjuncts")


class SparseRows(NamedTuple):
    """A matrix of shares from 0 to 1, by compressed rows. Each is stored as 255 times its square root."""

    starts: np.ndarray
    columns: np.ndarray
    roots: np.ndarray

    def mix(self, rows: np.ndarray, weights: np.ndarray, width: int, *, presence: bool = False) -> np.ndarray:
        """The weighted sum of some rows. With `presence`, every share above 0 counts as 1."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        places = np.arange(lengths.sum()) + np.repeat(self.starts[rows] - lengths.cumsum() + lengths, lengths)
        shares = 1 if presence else np.square(self.roots[places] / np.float32(255))
        return np.bincount(self.columns[places], np.repeat(weights, lengths) * shares, width)


@dataclass(frozen=True)
class CaptionIndex:
    """The first `clip_count` groups are each one clip's captions. The others are topics: clusters of lone captions.

    Vectors are about the mean caption, along `basis`, which has the directions in which captions differ most.
    """

    clip_count: int
    basis: np.ndarray
    group_vectors: np.ndarray
    lemmas: dict[str, int]
    lemma_shares: np.ndarray  # of all captions
    statistics: dict[str, SparseRows]  # each group's share of captions with a term

    @classmethod
    def load(cls, folder: Path) -> "CaptionIndex | None":
        """None for a folder that was mined before there was such an index."""
        if not (folder / FILE).exists():
            return None
        with np.load(folder / FILE) as arrays:
            lemmas = {term: number for number, term in enumerate(arrays["lemmas"].tobytes().decode().split("\n"))}
            groups = arrays["groups.codes"] * arrays["groups.scales"]
            rows = {name: SparseRows(*(arrays[f"{name}.{part}"] for part in SparseRows._fields)) for name in STATISTICS}
            return cls(int(arrays["clip_count"]), arrays["basis"], groups, lemmas, arrays["lemma_shares"], rows)

    def save(self, folder: Path) -> None:
        arrays = {name: np.asarray(getattr(self, name)) for name in ("clip_count", "basis", "lemma_shares")}
        arrays["lemmas"] = np.frombuffer("\n".join(self.lemmas).encode(), np.uint8)
        arrays["groups.codes"], arrays["groups.scales"] = quantize_rows(self.group_vectors.astype(np.float32))
        for name, rows in self.statistics.items():
            arrays |= {f"{name}.{part}": values for part, values in rows._asdict().items()}
        np.savez(folder / FILE, allow_pickle=False, **arrays)  # not compressed, since it is read at every start

    @cached_property
    def banks(self) -> tuple[range, range]:
        """The rows of the clips, and of the topics. Where a corpus gave only one kind, it serves for both."""
        clips, topics = range(self.clip_count), range(self.clip_count, len(self.group_vectors))
        return clips or topics, topics or clips
