"""Finds the groups of captions that are nearest to a clip, and what they say."""

from typing import NamedTuple

import numpy as np

from vidtext.core.ranking import largest
from vidtext.knowledge.captions import CaptionIndex
from vidtext.knowledge.clauses import ClauseTable
from vidtext.knowledge.fitted import Retrieval

NEIGHBOURS = 160


class Neighbours(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray  # they sum to 1


class SimilarCaptions:
    def __init__(self, index: CaptionIndex, retrieval: Retrieval) -> None:
        self.index, self._sharpness = index, retrieval.sharpness
        clips = index.banks[0]
        variances = np.square(index.group_vectors[clips.start : clips.stop]).mean(axis=0)
        self._scales = (variances + variances.mean() + 1e-12) ** -retrieval.whitening
        self._lengths = np.sqrt(np.einsum("ij,ij,j->i", index.group_vectors, index.group_vectors, self._scales**2))
        self._lengths = self._lengths.clip(1e-9)

    def neighbours(self, picture: np.ndarray) -> dict[str, Neighbours]:
        """The nearest clips, and the nearest clusters of lone captions. `picture` is about the mean picture."""
        # Not BLAS: its threads would spin against the encoder's, and its sums depend on their number.
        query = np.einsum("i,ij->j", picture, self.index.basis) * self._scales
        scores = np.einsum("ij,j->i", self.index.group_vectors, query) / self._lengths
        return {
            kind: self._nearest(scores, bank) for kind, bank in zip(("clips", "topics"), self.index.banks, strict=True)
        }

    def shares(self, neighbours: Neighbours, table: ClauseTable) -> dict[str, np.ndarray]:
        """The share of their captions with each lemma, and each row of the table. Each ends in 0, for the unknown."""
        terms = {
            "lemmas": self.index.lemmas,
            "subjects": table.subjects,
            "actions": table.actions,
            "adjuncts": table.adjuncts,
        }
        return {name: self.index.statistics[name].mix(*neighbours, len(rows) + 1) for name, rows in terms.items()}

    def clips_using(self, neighbours: Neighbours) -> np.ndarray:
        """The share of them of which any caption uses each lemma."""
        return self.index.statistics["lemmas"].mix(*neighbours, len(self.index.lemmas) + 1, presence=True)

    def _nearest(self, scores: np.ndarray, bank: range) -> Neighbours:
        scores = scores[bank.start : bank.stop]
        best = largest(scores, NEIGHBOURS)
        weights = np.exp(self._sharpness * (scores[best] - scores[best[0]]) / (scores.std() + 1e-9))
        return Neighbours(best + bank.start, weights / weights.sum())
