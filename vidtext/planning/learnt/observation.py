"""What is known of one clip, in the forms that proposing and scoring look it up in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vidtext.core.clause import Phrase
from vidtext.core.evidence import Evidence
from vidtext.knowledge.labels import LabelReader
from vidtext.planning.learnt.similar_captions import Neighbours

SHARPNESS = 100  # of scores, in sharing out a clip among its labels
LOG_ODDS_PER_SCORE = 50  # for a detector that gives no score


class Label(NamedTuple):
    evidence: Evidence
    score: float


@dataclass
class Observation:
    """Labels come likeliest first. With no embeddings or no caption index, there is no picture and no view."""

    nobody: bool
    nouns: dict[str, Label] = field(default_factory=dict)
    phrases: dict[Phrase, Label] = field(default_factory=dict)  # seen in stills
    movements: dict[Phrase, Label] = field(default_factory=dict)  # seen in motion
    picture: np.ndarray | None = None
    views: dict[str, Neighbours] = field(default_factory=dict)
    subject_shares: dict[str, np.ndarray] = field(default_factory=dict)  # by view, over the clause table's rows
    action_shares: dict[str, np.ndarray] = field(default_factory=dict)
    adjunct_shares: dict[str, np.ndarray] = field(default_factory=dict)
    lemma_shares: dict[str, np.ndarray] = field(default_factory=dict)  # the last, 0, is for an unknown lemma

    def add_labels(self, evidence: Sequence[Evidence], reader: LabelReader) -> None:
        for item in sorted(evidence, key=lambda item: -item.probability):
            score = math.log(item.probability + 1e-9) / LOG_ODDS_PER_SCORE if item.score is None else item.score
            if item.kind == "activity":
                found = self.movements if item.in_motion else self.phrases
                found.setdefault(reader.activity(item.label)[:3], Label(item, score))
            else:
                self.nouns.setdefault(reader.noun(item.label), Label(item, score))

    @cached_property
    def phrase_shares(self) -> dict[Phrase, float]:
        """By the picture alone, with no regard to how common each phrase is. The largest come first."""
        best = max((label.score for label in self.phrases.values()), default=0.0)
        odds = {phrase: math.exp(SHARPNESS * (label.score - best)) for phrase, label in self.phrases.items()}
        total = sum(odds.values())
        return {phrase: odds[phrase] / total for phrase in sorted(odds, key=lambda phrase: -odds[phrase])}

    @cached_property
    def movement_verbs(self) -> dict[str, float]:
        """The probability of each verb that was seen in motion, likeliest first. "Fall off" counts for "fall" too."""
        totals: dict[str, float] = defaultdict(float)
        for (verb, _, _), label in self.movements.items():
            for one in {verb, verb.split()[0]}:
                totals[one] += label.evidence.probability
        return dict(sorted(totals.items(), key=lambda entry: (-entry[1], entry[0])))
