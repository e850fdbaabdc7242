"""Each detector's evidence, by the nouns and activities that it is for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vidtext.core.evidence import Evidence
from vidtext.knowledge.labels import LabelReader, Predicate

ANOTHER = "another"
FITTING, PROMOTED = 0.5, 0.97
RIVAL_MARGIN = -0.018  # a near miss, such as another instrument, fits well too, but is further behind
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


def winners_only(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Of a classifier's classes, only the likeliest for each actor, and that only if it names an event."""
    classes = sorted((item for item in evidence if item.exclusive), key=lambda item: -item.probability)
    winners = {(item.detector, item.kind, item.doer): item for item in reversed(classes)}
    won = (item for item in evidence if not item.exclusive or winners[item.detector, item.kind, item.doer] is item)
    return [item for item in won if not item.is_background]


def promote_fitting(labels: Sequence[Evidence]) -> list[Evidence]:
    """Of the user's own labels, the best of each kind that fits and rivals the mined ones, as a sure finding."""
    fitting = (item for item in labels if item.probability >= FITTING and (item.score or 0) >= RIVAL_MARGIN)
    best = {item.kind: item for item in sorted(fitting, key=lambda item: item.probability)}
    return [replace(item, probability=PROMOTED) for item in best.values()]


def _action(item: Evidence, reader: LabelReader) -> Action:
    predicate = reader.activity(item.label)
    if item.object:
        predicate = predicate._replace(object=reader.noun(item.object), wording=None)
    return Action(item.subject and reader.noun(item.subject), predicate)
