"""Chooses the subject, verb and object that the evidence and the text together make likeliest."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from vidtext.core.clause import Clause, Hypothesis, Triple
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence


class Plan(NamedTuple):
    """One thing that could be said, with the evidence for each word."""

    clause: Clause
    confidence: float
    words: list[Word]


class Planner(Protocol):
    def hypotheses(self, evidence: Sequence[Evidence]) -> list[Hypothesis]:
        """Readings of the clip, likeliest first."""

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        """The triple to say, then its alternatives."""

    def plan(self, choice: Hypothesis, evidence: Sequence[Evidence], *, detail: bool) -> Plan:
        """`evidence` comes likeliest first. `detail` asks for all that it all_findings."""
