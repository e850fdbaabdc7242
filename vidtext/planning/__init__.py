"""Chooses the subject, verb and object that the evidence and the text together make likeliest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from vidtext.core.clause import Clause, Hypothesis
from vidtext.core.description import Word
from vidtext.core.evidence import Embedding, Evidence


class Plan(NamedTuple):
    """One thing that could be said, with the evidence for each word."""

    clause: Clause
    confidence: float
    words: list[Word]
    details: tuple[Word, ...] = ()  # those of the words that go in further sentences
    people: int | None = None
    tags: Mapping[str, float] = {}


class ActorHypotheses(NamedTuple):
    """One actor's activity, its share of the evidence, and its readings."""

    activity: Evidence
    evidence: list[Evidence]
    hypotheses: list[Hypothesis]


class Planner(Protocol):
    def hypotheses(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = ()) -> list[Hypothesis]:
        """Readings of the clip, likeliest first."""

    def by_doer(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding]) -> list[ActorHypotheses]:
        """Two, if the evidence has two actors who surely do different things. Otherwise none."""

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        """The triple to say, then its alternatives."""

    def plan(
        self, choice: Hypothesis, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = (), *, detail: bool
    ) -> Plan:
        """`evidence` comes likeliest first. `detail` asks for all that it supports."""
