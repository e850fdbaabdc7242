"""Each detector's evidence, by the nouns and activities that it is for."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vidtext.core.evidence import Evidence
from vidtext.knowledge.labels import LabelReader, Predicate

ANOTHER = "another"
RIVAL_LOG_ODDS = 1.5  # how far a user's label may be behind the best of its kind
UNLISTED = 0.02  # at most, the probability of what a detector does not list


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-9), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


class Finding(NamedTuple):
    strength: float  # log-odds, above those of a label that the detector does not list
    evidence: Evidence


class Action(NamedTuple):
    subject: str | None  # None is anyone
    predicate: Predicate


@dataclass
class Findings:
    """Each label's best evidence from one detector, strongest first."""

    nouns: dict[str, Finding] = field(default_factory=dict)
    actions: dict[Action, Finding] = field(default_factory=dict)


def by_detector(evidence: Iterable[Evidence], reader: LabelReader) -> dict[str | None, Findings]:
    """By detector. Places count as nouns."""
    grouped: dict[tuple[str | None, bool], list[Evidence]] = defaultdict(list)
    for item in sorted(evidence, key=lambda item: -item.probability):
        if item.probability > 0:
            grouped[item.detector, item.kind == "activity"].append(item)
    all_findings: dict[str | None, Findings] = defaultdict(Findings)
    for (detector, is_activity), items in grouped.items():
        floor = log_odds(min(items[-1].probability, UNLISTED))
        for item in items:
            finding = Finding(log_odds(item.probability) - floor, item)
            if is_activity:
                all_findings[detector].actions.setdefault(_action(item, reader), finding)
            else:
                all_findings[detector].nouns.setdefault(reader.noun(item.label), finding)
    return dict(all_findings)


def promote_requested(evidence: Sequence[Evidence], requested: Collection[str]) -> list[Evidence]:
    """The labels that the user asked for and that rival the best of their kind, as a sure detector's findings."""
    best: dict[str, float] = {}
    for item in evidence if requested else ():
        best[item.kind] = max(best.get(item.kind, 0), item.probability)
    return [
        replace(item, detector="labels", probability=0.95 * math.exp(-behind / 10))
        for item in evidence
        if item.label in requested
        and (behind := log_odds(best[item.kind]) - log_odds(item.probability)) < RIVAL_LOG_ODDS
    ]


def _action(item: Evidence, reader: LabelReader) -> Action:
    predicate = reader.activity(item.label)
    if item.object:
        predicate = predicate._replace(object=reader.noun(item.object), wording=None)
    return Action(item.subject and reader.noun(item.subject), predicate)
