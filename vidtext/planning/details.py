"""Chooses what --detail adds: the setting, the clothing, the shot size and the camera's movement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from vidtext.core.clause import Clause
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence
from vidtext.knowledge import Knowledge

MAJORITY = 0.5  # a detail is said only if it is likelier than all its rivals together
NO_PLACE = 0.02  # a rival of every setting, for a picture that shows none


def plan_details(clause: Clause, evidence: Sequence[Evidence], knowledge: Knowledge, *, nobody: bool) -> list[Word]:
    """`evidence` comes likeliest first."""
    lexicon, subject = knowledge.lexicon, clause.subjects[0]
    by_kind = {
        kind: [item for item in evidence if item.kind == kind] for kind in ("scene", "clothing", "shot", "camera")
    }
    words = []
    said = [
        one.noun
        for one in (*clause.subjects, clause.action.object, *(one.participant for one in clause.adjuncts))
        if one
    ]
    # WordNet's places include some that nobody is said to be in.
    places = [
        item for item in by_kind["scene"] if item.label in knowledge.usage.settings or item.label not in lexicon.nouns
    ]
    if places and "place" not in map(lexicon.category, said):
        best = places[0]
        related = sum(item.probability for item in places if lexicon.are_related(item.label, best.label))
        if related > MAJORITY * (sum(item.probability for item in places) + NO_PLACE) and best.label not in said:
            words.append(Word(best.label, "setting", [best]))
    is_one = len(clause.subjects) == 1 and subject.form not in ("plural", "group") and (subject.count or 1) == 1
    if is_one and not nobody and lexicon.category(subject.noun) == "person":
        words += _clothing(by_kind["clothing"])
    for kind in ("shot", "camera"):
        words += [Word(item.label, kind, [item]) for item in by_kind[kind][:1] if item.probability > MAJORITY]
    return words


def _clothing(garments: Sequence[Evidence]) -> list[Word]:
    """The garment, its colour, both or neither."""
    words = []
    for role, field in (("garment", "label"), ("garment colour", "colour")):
        totals: dict[str, float] = defaultdict(float)
        for item in garments:
            totals[getattr(item, field)] += item.probability
        for word, total in totals.items():
            if word and total > MAJORITY:
                best = next(item for item in garments if getattr(item, field) == word)
                words.append(Word(word, role, [replace(best, probability=min(1, total))]))
    return words
