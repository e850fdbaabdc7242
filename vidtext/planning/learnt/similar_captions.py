"""Finds the groups of captions that are nearest to a clip, and what they say."""

from typing import NamedTuple

import numpy as np

from vidtext.core.ranking import largest
from vidtext.knowledge.captions import CaptionIndex
from vidtext.knowledge.fitted import Retrieval

NEIGHBOURS = 160
HUB_SHARPNESS = 2


class Neighbours(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray  # they sum to 1


class SimilarCaptions:
    def __init__(self, index: CaptionIndex, retrieval: Retrieval, other_pictures: np.ndarray) -> None:
        self.index, self._sharpness = index, retrieval.sharpness
        clips = index.banks[0]
        variances = np.square(index.group_vectors[clips.start : clips.stop]).mean(axis=0)
        self._scales = (variances + variances.mean() + 1e-12) ** -retrieval.whitening
        self._lengths = np.sqrt(np.einsum("ij,ij,j->i", index.group_vectors, index.group_vectors, self._scales**2))
        self._lengths = self._lengths.clip(1e-9)
        self._hubness = retrieval.hub_share * self._nearness_to(other_pictures)

    def views(self, picture: np.ndarray, scenes: np.ndarray, scene_weights: np.ndarray) -> dict[str, Neighbours]:
        """Clips like this one, clips like each of its scenes, and lone captions. Vectors are about the mean picture."""
        clips, topics = self.index.banks
        whole = self.nearest(picture, clips)
        each = [self.nearest(scene, clips) for scene in scenes] if len(scenes) > 1 else [whole]
        weights = [one.weights * weight for one, weight in zip(each, scene_weights / scene_weights.sum(), strict=True)]
        by_scene = Neighbours(np.concatenate([one.rows for one in each]), np.concatenate(weights))
        return {"clips": whole, "scenes": by_scene, "topics": self.nearest(picture, topics)}

    def nearest(self, picture: np.ndarray, bank: range) -> Neighbours:
        rows = slice(bank.start, bank.stop)
        # Not BLAS: its threads would spin against the encoder's, and its sums depend on their number.
        query = np.einsum("i,ij->j", picture, self.index.basis) * self._scales
        scores = np.einsum("ij,j->i", self.index.group_vectors[rows], query) / self._lengths[rows]
        scores = (scores - scores.mean()) / (scores.std() + 1e-9) - self._hubness[rows]
        best = largest(scores, NEIGHBOURS)
        weights = np.exp(self._sharpness * (scores[best] - scores[best[0]]))
        return Neighbours(best + bank.start, weights / weights.sum())

    def _nearness_to(self, pictures: np.ndarray) -> np.ndarray:
        """The soft maximum of each group's standard scores. It is rounded, since BLAS's sums may vary."""
        scores = (pictures @ self.index.basis * self._scales) @ self.index.group_vectors.T
        scores /= self._lengths
        for bank in set(self.index.banks):
            rows = scores[:, bank.start : bank.stop]
            rows -= rows.mean(axis=1, keepdims=True)
            rows *= HUB_SHARPNESS / (np.sqrt(np.einsum("ij,ij->i", rows, rows) / len(bank))[:, None] + 1e-9)
        return (np.log(np.exp(scores, out=scores).mean(axis=0)) / HUB_SHARPNESS).round(2)

    def mix(self, statistic: str, neighbours: Neighbours, width: int, *, presence: bool = False) -> np.ndarray:
        return self.index.statistics[statistic].mix(*neighbours, width, presence=presence)

    def word_scores(self, picture: np.ndarray, lemmas: np.ndarray) -> np.ndarray:
        """The cosine of each lemma's vector with the picture."""
        query, vectors = np.einsum("i,ij->j", picture, self.index.basis), self.index.lemma_vectors[lemmas]
        return np.einsum("ij,j->i", vectors, query) / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(query) + 1e-9)
