"""The one template of Krishnamoorthy et al. (2013)."""

import itertools
from collections.abc import Iterator

from vidtext.core.clause import Clause, NounPhrase, Sentence
from vidtext.knowledge.usage import DIRECT
from vidtext.wording.realizer import Realizer


class PaperRealizer(Realizer):
    """(A|The) SUBJECT (VERBs|is VERBing) [PREPOSITION] (a|the) OBJECT."""

    def options(self, clause: Clause) -> Iterator[Sentence]:
        subject, verb, _, target = clause.triple
        plural = self.nouns.is_pair(subject)
        subjects = [self.nouns.phrase(subject, form) for form in ("a", "the")]
        present = self.verb(verb, None if plural else "VBZ")
        participle, particle = self.verb(verb, "VBG")
        verbs = [present, (f"{'are' if plural else 'is'} {participle}", particle)]
        objects: list[NounPhrase | None] = (
            [self.nouns.phrase(target, form) for form in ("a", "the")] if target else [None]
        )
        prepositions = self._usage.preposition_shares(verb, target, self._lexicon) if target else [DIRECT]
        for doer, action, preposition, thing in itertools.product(subjects, verbs, prepositions, objects):
            yield Sentence(doer, *action, preposition or None, thing)
