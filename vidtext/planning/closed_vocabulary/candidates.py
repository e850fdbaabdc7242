"""Lists the subjects and the verb phrases that are worth weighing."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from vidtext.core.clause import Hypothesis, Phrase
from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.usage import DIRECT
from vidtext.planning.closed_vocabulary.findings import ANOTHER, Findings

MIN_VERB_PROBABILITY = 0.3  # beside a prior, a less likely verb only favours the phrases that it has
TOP_NOUNS = 6  # of each detector, to pair with bare verbs
VERBS_FROM_TEXT = 8  # for each noun that no activity mentions


class Candidates:
    def __init__(self, knowledge: Knowledge, all_findings: Sequence[Findings], prior: Sequence[Hypothesis]) -> None:
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._all_findings, self._prior = all_findings, [hypothesis.triple for hypothesis in prior]
        self._nobody = any(hypothesis.nobody for hypothesis in prior)

    def subjects(self) -> list[str]:
        """Always "person", for when nothing more can be told, unless nobody is there."""
        category = self._lexicon.category
        subjects = ["person"] * (not self._nobody) + [triple.subject for triple in self._prior]
        for findings in self._all_findings:
            things = (noun for noun, found in findings.nouns.items() if found.evidence.kind != "scene")
            # Beside a prior, a thing would take on what its actor does.
            kinds = ACTORS if findings.actions else ("person", "animal")
            subjects += islice((noun for noun in things if not self._prior or category(noun) in kinds), TOP_NOUNS)
            subjects += (subject for subject, _ in findings.actions if subject)
        return _distinct(noun for noun in subjects if not (self._nobody and self._lexicon.is_being(noun)))

    def phrases(self, subjects: list[str]) -> list[Phrase]:
        """An object is only ever one that a detector saw, or that an activity names."""
        phrases: list[Phrase] = [triple[1:] for triple in self._prior]
        named = _distinct(target for _, _, target in phrases if target)
        own = _distinct(noun for findings in self._all_findings for noun in islice(findings.nouns, TOP_NOUNS))
        seen = _distinct([*own, *named[:TOP_NOUNS]])
        for findings in self._all_findings:
            for (_, (verb, preposition, target, wording)), finding in findings.actions.items():
                if wording:
                    phrases.append((verb, preposition, target))
                elif target or not self._prior or finding.evidence.probability >= MIN_VERB_PROBABILITY:
                    targets = [*subjects] if target == ANOTHER else [target] if target else [None, *seen]
                    phrases += [self._joined(kind, noun) for kind in self._lexicon.expansion(verb) for noun in targets]
        if not phrases:
            phrases += self._suggested(subjects, [None, *seen] if seen else [])
        return list(dict.fromkeys(phrases))

    def _joined(self, verb: str, target: str | None) -> Phrase:
        preposition = next(iter(self._usage.preposition_shares(verb, target, self._lexicon))) if target else DIRECT
        return verb, preposition or None, target

    def _suggested(self, subjects: list[str], targets: list[str | None]) -> list[Phrase]:
        """What text says that the likeliest subjects do with each noun."""
        if not targets:
            return []
        verbs = list(self._lexicon.verbs)
        tokens = self._svo.verb_tokens(verbs)
        actors, things = (
            self._svo.noun_tokens(subjects[:2])[:, None, None],
            self._svo.noun_tokens(targets)[:, None],
        )
        by_actor = self._svo.log_verb(actors, tokens)
        common = np.argsort(-by_actor.max(axis=(0, 1)), kind="stable")[:400]
        likely = by_actor[..., common] + self._svo.log_object(actors, tokens[common], things)
        best = common[np.argsort(-likely, kind="stable")[..., :VERBS_FROM_TEXT]]
        return [
            self._joined(verbs[verb], target)
            for rows in best
            for target, numbers in zip(targets, rows, strict=True)
            for verb in numbers
        ]


def _distinct(nouns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(nouns))
