"""Chooses what --detail adds: colours, the setting, the clothing, and how the clip is filmed."""

from collections.abc import Sequence

from vidtext.core.clause import Clause, Participant
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence
from vidtext.core.probability import LIKELY
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader


def with_found_colours(clause: Clause, findings: Sequence[Evidence], reader: LabelReader) -> Clause:
    """`findings` come likeliest first."""
    colours = {reader.noun(item.label): item.colour for item in reversed(findings) if item.kind == "object"}

    def coloured(one: Participant) -> Participant:
        return one._replace(attribute=one.attribute or colours.get(one.noun))

    target = clause.action.object
    action = clause.action._replace(object=target and coloured(target))
    return clause._replace(subjects=tuple(map(coloured, clause.subjects)), action=action)


def plan_details(
    clause: Clause, places: Sequence[Word], evidence: Sequence[Evidence], knowledge: Knowledge
) -> list[Word]:
    """`places` are sure enough to be said. Those and `evidence` come likeliest first."""
    lexicon, subject = knowledge.lexicon, clause.subjects[0]
    said, words = [one.noun for one in clause.participants], list[Word]()
    likely = {item.kind: item for item in reversed(evidence) if item.probability > LIKELY}
    if "place" not in map(lexicon.category, said) and all(one.role != "place" for one in clause.adjuncts):
        words += [one for one in places if one.word not in said][:1]
    is_alone = len(clause.subjects) == subject.least_count == 1 and lexicon.category(subject.noun) == "person"
    if is_alone and (worn := likely.get("clothing")):
        named = {"garment": worn.label, "garment colour": worn.colour}
        is_said = worn.label in said
        words += (
            Word(word, role, [worn], probability=worn.probability)
            for role, word in named.items()
            if word and not is_said
        )
    filming = (likely[kind] for kind in ("shot", "camera") if kind in likely)
    return words + [Word(item.label, item.kind, [item], probability=item.probability) for item in filming]
