"""What is visible of an actor's feelings: the encoders' scores for a few expressions, postures and ways of moving."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.core.evidence import Embedding
from vidtext.core.probability import softmax
from vidtext.knowledge import own_or_shipped
from vidtext.models.siglip import pool

FILE = "looks.npz"
PLACES = ("face", "body")


class Look(NamedTuple):
    name: str  # as `--explain` shows it
    verb: str  # whose rows in the tables say what it tells of feelings
    shown_by: str  # one of PLACES, each of which shows one look at most
    takes_two: bool = False


@dataclass(frozen=True)
class Looks:
    """A look's log-odds, against none in its place, are its bias plus a dot product with each encoder's embedding."""

    looks: list[Look]
    biases: np.ndarray
    directions: dict[str, np.ndarray]  # by encoder: a row for each look
    means: dict[str, np.ndarray]  # an encoder that gave no embedding counts as having given this

    @classmethod
    def load(cls, folder: Path) -> "Looks":
        with np.load(own_or_shipped(folder, FILE)) as arrays:
            looks, encoders = json.loads(arrays["names"].item())
            directions, means = (
                {name: arrays[f"{kind}{place}"] for place, name in enumerate(encoders)}
                for kind in ("directions", "mean")
            )
            return cls([Look(*look) for look in looks], arrays["biases"], directions, means)

    def save(self, folder: Path) -> None:
        arrays: dict = {"names": json.dumps([self.looks, list(self.means)]), "biases": self.biases}
        for place, name in enumerate(self.means):
            arrays |= {f"directions{place}": self.directions[name], f"mean{place}": self.means[name]}
        np.savez(folder / FILE, **arrays)

    def scores(self, embeddings: Sequence[Embedding]) -> dict[str, np.ndarray]:
        """By encoder, for those that gave an embedding."""
        scores = {}
        for name, mean in self.means.items():
            if found := [one for one in embeddings if (one.encoder, one.vector.shape) == (name, mean.shape)]:
                scores[name] = np.einsum("ij,j->i", self.directions[name], pool(found) - mean)
        return scores

    def probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        """From the looks' log-odds, along the last axis."""
        with_none = np.concatenate([log_odds, np.zeros((*log_odds.shape[:-1], 1))], axis=-1)
        masks = ([*(look.shown_by == place for look in self.looks), True] for place in PLACES)
        return np.sum([softmax(np.where(mask, with_none, -np.inf))[..., :-1] for mask in masks], axis=0)

    def seen_in(self, embeddings: Sequence[Embedding]) -> dict[Look, float]:
        """Each look's probability."""
        if not (scores := self.scores(embeddings)):
            return {}
        return dict(zip(self.looks, self.probabilities(self.biases + sum(scores.values())).tolist(), strict=True))
