"""Lists the subjects and the verb phrases that are worth weighing."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.usage import DIRECT
from vidtext.planning.findings import ANOTHER, Findings

Phrase = tuple[str, str | None, str | None]  # verb, preposition, object

MIN_VERB_PROBABILITY = 0.3  # a less likely verb only favours the phrases that an open-vocabulary detector has listed
TOP_NOUNS = 6  # of each detector, to pair with bare verbs
VERBS_FROM_TEXT = 8  # for each noun that no activity mentions


class Candidates:
    """Its methods take the findings of the open-vocabulary detectors, and those of the others."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._verbs = list(self._lexicon.verbs)
        self._verb_tokens = self._svo.verb_tokens(self._verbs)

    def subjects(self, open_vocabulary: Sequence[Findings], closed_vocabulary: Sequence[Findings]) -> list[str]:
        """Always "person", for when nothing more can be told."""
        subjects = ["person"]
        for findings in open_vocabulary:
            subjects += (noun for noun in findings.nouns if self._lexicon.category(noun) in ACTORS)
        for findings in closed_vocabulary:
            subjects += islice(
                (noun for noun, found in findings.nouns.items() if found.evidence.kind != "scene"), TOP_NOUNS
            )
            subjects += (subject for subject, _ in findings.actions if subject)
        return _distinct(subjects)

    def phrases(
        self, subjects: list[str], open_vocabulary: Sequence[Findings], closed_vocabulary: Sequence[Findings]
    ) -> list[Phrase]:
        """An object is only ever one that a detector saw, or that an activity names."""
        phrases: list[Phrase] = [action.predicate[:3] for findings in open_vocabulary for action in findings.actions]
        named = {target for _, _, target in phrases}
        seen = _distinct(
            noun for findings in (*closed_vocabulary, *open_vocabulary) for noun in islice(findings.nouns, TOP_NOUNS)
        )
        for findings in closed_vocabulary:
            for (_, (verb, preposition, target, wording)), finding in findings.actions.items():
                if wording:
                    phrases.append((verb, preposition, target))
                elif target or not open_vocabulary or finding.evidence.probability >= MIN_VERB_PROBABILITY:
                    targets = [*subjects] if target == ANOTHER else [target] if target else [None, *seen]
                    phrases += [self._joined(kind, noun) for kind in self._lexicon.expansion(verb) for noun in targets]
        if not phrases:
            phrases += self._suggested(subjects, [None, *seen] if seen else [])
        elif open_vocabulary:  # the mined phrases may lack a noun that only the user's detector knows
            special = _distinct(noun for findings in closed_vocabulary for noun in islice(findings.nouns, TOP_NOUNS))
            phrases += self._suggested(subjects, [noun for noun in special if noun not in named])
        return list(dict.fromkeys(phrases))

    def _joined(self, verb: str, target: str | None) -> Phrase:
        preposition = next(iter(self._usage.preposition_shares(verb, target, self._lexicon))) if target else DIRECT
        return verb, preposition or None, target

    def _suggested(self, subjects: list[str], targets: list[str | None]) -> list[Phrase]:
        """What text says that the likeliest subjects do with each noun."""
        if not targets:
            return []
        actors, things = (
            self._svo.noun_tokens(subjects[:2])[:, None, None],
            self._svo.noun_tokens(targets)[:, None],
        )
        by_actor = self._svo.log_verb(actors, self._verb_tokens)
        common = np.argsort(-by_actor.max(axis=(0, 1)), kind="stable")[:400]
        likely = by_actor[..., common] + self._svo.log_object(actors, self._verb_tokens[common], things)
        best = common[np.argsort(-likely, kind="stable")[..., :VERBS_FROM_TEXT]]
        return [
            self._joined(self._verbs[verb], target)
            for rows in best
            for target, verbs in zip(targets, rows, strict=True)
            for verb in verbs
        ]


def _distinct(nouns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(nouns))
