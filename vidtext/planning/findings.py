"""Findings: evidence whose probability is taken as it is given, such as that of a user's own detector.

The open-vocabulary detectors' scores go through the fitted word scorer. Nothing can be fitted for a user's detector.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidtext.core.clause import Clause
from vidtext.core.evidence import OWN_LABELS, Evidence
from vidtext.core.probability import LIKELY, SURE
from vidtext.knowledge.labels import LabelReader, Predicate
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.typed_words import denied

ANOTHER = "another"
UNLISTED = 0.02  # evidence up to this probability counts as a no
RIVAL_MARGIN = -0.018  # a label that nearly fits, such as another instrument, scores well too, but is further behind


class Activity(NamedTuple):
    doer: str | None  # None is anyone
    predicate: Predicate
    evidence: Evidence

    @property
    def is_forced(self) -> bool:
        """A classifier or a list of labels has a winner whatever it is shown, so it shows no one to be there."""
        return bool(self.evidence.exclusive) or self.evidence.detector == OWN_LABELS

    @property
    def must_be_said(self) -> bool:
        return self.evidence.probability >= SURE or self.evidence.detector == OWN_LABELS


class Findings:
    """Each noun's and each activity's best evidence, likeliest first."""

    def __init__(
        self, evidence: Sequence[Evidence], reader: LabelReader, lexicon: Lexicon, *, beside_pictures: bool
    ) -> None:
        self._reader, self._lexicon = reader, lexicon
        self.nouns: dict[str, Evidence] = {}
        self.activities: list[Activity] = []
        for item in taken_as_given(evidence, beside_pictures=beside_pictures):
            if reader.absent_thing(item.label):
                continue
            if item.kind != "activity":
                self.nouns.setdefault(reader.noun(item.label), item)
                continue
            predicate = reader.activity(item.label)
            predicate = predicate._replace(object=reader.noun(item.object), wording=None) if item.object else predicate
            doer = item.subject and reader.noun(item.subject)
            if all(one[:2] != (doer, predicate) for one in self.activities):
                self.activities.append(Activity(doer, predicate, item))

    def __bool__(self) -> bool:
        return bool(self.nouns or self.activities)

    @property
    def show_somebody(self) -> bool:
        named = [(noun, item) for noun, item in self.nouns.items() if item.detector != OWN_LABELS]
        named += [(one.doer or "person", one.evidence) for one in self.activities if not one.is_forced]
        return any(item.probability > LIKELY and self._lexicon.is_being(noun) for noun, item in named)

    def drop_forced_activities(self) -> None:
        self.activities = [one for one in self.activities if not one.is_forced]

    def counted(self, category: str, levels: np.ndarray) -> np.ndarray:
        """For as many `levels`, the probability of at least one of a category, of at least two, and so on."""
        found = [
            item.probability
            for noun, item in self.nouns.items()
            if self._lexicon.category(noun) == category
            for _ in range(self.count(item))
        ]
        return np.array([*found, *[0.0] * len(levels)][: len(levels)])

    def count(self, item: Evidence) -> int:
        return item.count or self._reader.count(item.label)

    def probability_of(self, noun: str) -> float:
        """That of the noun itself or of one of its kinds: a man is a person."""
        doers = ((one.doer, one.evidence) for one in self.activities if one.doer)
        return max(
            (item.probability for seen, item in (*self.nouns.items(), *doers) if self.is_a(seen, noun)), default=0.0
        )

    def is_said_by(self, activity: Activity, clause: Clause) -> bool:
        """A narrower verb will do: "riding" says "moving"."""
        subject, verb, _, target = clause.triple
        wanted = subject if activity.predicate.object == ANOTHER else activity.predicate.object
        has_parties = (not activity.doer or self.is_a(subject, activity.doer)) and (
            not wanted or self.is_a(target, wanted)
        )
        return has_parties and verb in self._lexicon.expansion(activity.predicate.verb)

    def is_a(self, noun: str | None, general: str) -> bool:
        if noun is None or noun == general:
            return noun == general
        lexicon = self._lexicon
        return lexicon.is_kind_of(lexicon.known_noun(noun) or noun, lexicon.synonyms.get(general, general))


def taken_as_given(evidence: Sequence[Evidence], *, beside_pictures: bool) -> list[Evidence]:
    """The findings among the evidence, likeliest first."""
    given = [item for item in evidence if item.is_sighting and not (item.open_vocabulary and beside_pictures)]
    detected = _winners_only([item for item in given if item.detector != OWN_LABELS])
    labels = fitting_labels([item for item in given if item.detector == OWN_LABELS])
    return sorted(
        (item for item in detected + labels if item.probability > UNLISTED), key=lambda item: -item.probability
    )


def fitting_labels(labels: Sequence[Evidence]) -> list[Evidence]:
    """Of the user's own labels, the best of each kind, if it is likely and rivals the mined ones.

    What is seen comes before what is missing.
    """
    fitting = (item for item in labels if item.probability >= LIKELY and (item.score or 0) >= RIVAL_MARGIN)
    return list(
        {
            item.kind: item for item in sorted(fitting, key=lambda item: (not denied(item.label), item.probability))
        }.values()
    )


def _winners_only(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Of a classifier's classes, only the likeliest for each actor, and that only if it names an event."""
    classes = sorted((item for item in evidence if item.exclusive), key=lambda item: -item.probability)
    winners = {(item.detector, item.kind, item.doer): item for item in reversed(classes)}
    won = (item for item in evidence if not item.exclusive or winners[item.detector, item.kind, item.doer] is item)
    return [item for item in won if not item.is_background]
