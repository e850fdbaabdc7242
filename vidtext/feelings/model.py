"""What every model of mental states is asked, and how its answer is pruned."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from vidtext.feelings.looks import Look


class Part(NamedTuple):
    """An actor's part in one reading of a clip. Without a role, it is the paper's query tuple."""

    actor: str
    verb: str
    role: str | None = None
    preposition: str | None = None
    other: str | None = None  # the other participant


class Query(NamedTuple):
    """One actor's possible parts, the possible scenes, and how the actor may look, each with its probability."""

    parts: Mapping[Part, float]
    scenes: Mapping[str, float] = {}
    looks: Mapping[Look, float] = {}


class Answer(NamedTuple):
    """Each array has a column for each state. The rows say where the probabilities came from, at any scale."""

    probabilities: np.ndarray
    by_part: np.ndarray
    by_look: np.ndarray | None = None
    weak: bool = False  # nothing points anywhere, so a neutral state leads


class Model(Protocol):
    states: list[str]

    def respond(self, query: Query) -> Answer: ...

    def lifts(self, part: Part, query: Query) -> dict[str, np.ndarray]:
        """For each cue that the model can tell apart, the factor by which it multiplies each state's odds."""


def pruned(probabilities: np.ndarray, gamma: float) -> np.ndarray:
    """Only the top states that make up `gamma` of the distribution, along the last axis."""
    if gamma >= 1:
        return normalized(probabilities)
    ranked = np.argsort(-probabilities, kind="stable")
    ordered = np.take_along_axis(normalized(probabilities), ranked, -1)
    is_kept = np.empty(probabilities.shape, bool)
    np.put_along_axis(is_kept, ranked, ordered.cumsum(axis=-1) - ordered < gamma, -1)
    return normalized(probabilities * is_kept)


def normalized(scores: np.ndarray) -> np.ndarray:
    return scores / scores.sum(axis=-1, keepdims=True)
