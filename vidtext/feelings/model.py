"""What every model of mental states is asked, and how its answer is pruned."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from vidtext.core.evidence import Embedding


class Part(NamedTuple):
    """An actor's part in one reading of a clip. Without a role, it is the paper's query tuple."""

    actor: str
    verb: str
    role: str | None = None
    preposition: str | None = None
    other: str | None = None  # the other participant


class Query(NamedTuple):
    """One actor's possible parts and the possible scenes, each with its probability, and the frames."""

    parts: Mapping[Part, float]
    scenes: Mapping[str, float] = {}
    embeddings: Sequence[Embedding] = ()


class Model(Protocol):
    states: list[str]

    def respond(self, query: Query) -> np.ndarray:
        """How much each part (a row) gives to each state (a column). It all sums to 1."""

    def lifts(self, part: Part, query: Query) -> dict[str, np.ndarray]:
        """For each cue that the model can tell apart, the factor by which it multiplies each state's odds."""


def mix_and_prune(distributions: np.ndarray, query: Query, gamma: float) -> np.ndarray:
    """Weigh each part's distribution, and keep the top states that make up `gamma` of their sum."""
    weighted = distributions * np.array(list(query.parts.values()))[:, None]
    total = weighted.sum(axis=0)
    ranked = np.argsort(-total, kind="stable")
    before = total[ranked].cumsum() - total[ranked]
    if gamma < 1:
        weighted[:, ranked[before >= gamma * total.sum()]] = 0
    return weighted / weighted.sum()


def normalized(scores: np.ndarray) -> np.ndarray:
    return scores / scores.sum(axis=-1, keepdims=True)
