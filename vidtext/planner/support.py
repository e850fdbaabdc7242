"""How strongly one detector backs each noun and activity."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vidtext.evidence import Evidence
from vidtext.planner.reading import LabelReader, Predicate

UNLISTED = 0.02  # at most, the probability of what a detector does not list


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-9), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


class Backing(NamedTuple):
    strength: float  # log-odds, above those of a label that the detector does not list
    evidence: Evidence


class Action(NamedTuple):
    subject: str | None  # None is anyone
    predicate: Predicate


@dataclass
class Support:
    """Each label's best evidence from one detector, strongest first."""

    nouns: dict[str, Backing] = field(default_factory=dict)
    actions: dict[Action, Backing] = field(default_factory=dict)


def gather(evidence: Iterable[Evidence], reader: LabelReader) -> dict[str | None, Support]:
    """By detector. Places count as nouns."""
    grouped: dict[tuple[str | None, bool], list[Evidence]] = defaultdict(list)
    for item in evidence:
        if item.kind != "attribute":
            grouped[item.detector, item.kind == "activity"].append(item)
    supports: dict[str | None, Support] = defaultdict(Support)
    for (detector, is_activity), items in grouped.items():
        for backing in _backings(items):
            if is_activity:
                supports[detector].actions.setdefault(_action(backing.evidence, reader), backing)
            else:
                supports[detector].nouns.setdefault(reader.noun(backing.evidence.label), backing)
    return dict(supports)


def _backings(items: Sequence[Evidence]) -> list[Backing]:
    ranked = sorted(items, key=lambda item: -item.probability)
    floor = log_odds(min(ranked[-1].probability, UNLISTED))
    return [Backing(log_odds(item.probability) - floor, item) for item in ranked if item.probability > 0]


def _action(item: Evidence, reader: LabelReader) -> Action:
    predicate = reader.activity(item.label)
    if item.object:
        predicate = predicate._replace(object=reader.noun(item.object), wording=None)
    return Action(item.subject and reader.noun(item.subject), predicate)
