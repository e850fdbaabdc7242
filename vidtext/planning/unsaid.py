"""Finds the likely findings that a clause leaves out. They are added to it with no verb: "with smoke in view"."""

from collections.abc import Iterator, Sequence

from vidtext.core.clause import Participant
from vidtext.core.description import Word
from vidtext.core.evidence import Evidence
from vidtext.core.probability import LIKELY
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.lexicon import Lexicon


def unsaid_findings(
    findings: Sequence[Evidence], words: Sequence[Word], reader: LabelReader, lexicon: Lexicon, *, beside_pictures: bool
) -> Iterator[tuple[Evidence, Participant]]:
    """Things that were seen, and things that are said to be missing, each with its words."""
    for item in (item for item in findings if item.probability > LIKELY):
        absent = reader.absent_thing(item.label)
        noun = absent or reader.noun(item.label)
        known = lexicon.known_noun(noun) or noun
        is_said = any(one.word == noun or lexicon.are_related(one.word, known) for one in words)
        if absent:  # "no fall" and "no person" only tell that nothing was found
            is_unknown = item.kind == "object" and known not in lexicon.nouns
            if is_unknown or (lexicon.category(noun) in ("thing", "food") and noun not in lexicon.verbs):
                yield item, Participant(absent, wording=f"no {absent}")
        elif beside_pictures and item.kind != "activity" and lexicon.category(noun) != "person" and not is_said:
            is_mass = known in lexicon.nouns and lexicon.nouns[known].mass
            yield item, Participant(noun, "bare" if is_mass else "a", item.count or reader.count(item.label))
