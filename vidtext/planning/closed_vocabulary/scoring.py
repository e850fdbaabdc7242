"""The terms of a triple's score. Each is a table of subjects by verb phrases, in log-odds."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from vidtext.core.clause import Hypothesis, Phrase
from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.svo import UNKNOWN
from vidtext.knowledge.usage import DIRECT
from vidtext.planning.closed_vocabulary.findings import ANOTHER, Finding, Findings

TEXT_WEIGHT = 0.7
UNSEEN_WORD = -5.0  # the log-probability of a word that text has never seen, and so has nothing against
LIFELESS_SUBJECT = -8.0  # for a subject that cannot act; in text, most of those are the parser's mistakes
UNSEEN_PERSON = -3.0  # for a person whom no detector saw
SURE_DETECTOR_WEIGHT = 2.5  # a detector with a few labels was chosen for them, so when sure it outweighs the rest
NARROWER_VERB = 4.0  # times the log-similarity of an expanded verb
PRIOR_FLOOR = 1e-3  # the probability of a subject or a phrase that the prior lacks


class Scorer:
    def __init__(
        self, knowledge: Knowledge, subjects: list[str], phrases: list[Phrase], prior: Sequence[Hypothesis]
    ) -> None:
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._subjects, self._phrases, self._prior = subjects, phrases, prior
        self._verbs = [verb for verb, _, _ in phrases]
        self._objects = [target for _, _, target in phrases]
        self._same_noun = np.equal.outer(np.array(subjects, object), np.array(self._objects, object))

    def plausibility(self, all_findings: Sequence[Findings]) -> np.ndarray:
        plausibility = np.maximum(self._text(), self._prior_triples()) + self._repeated_actors(all_findings)
        return plausibility + self._prior_parts()

    def detected(self, all_findings: Sequence[Findings]) -> np.ndarray:
        return sum(map(self._detected, all_findings), np.zeros(self._same_noun.shape))

    def _text(self) -> np.ndarray:
        svo = self._svo
        subjects = svo.noun_tokens(self._subjects)[:, None]
        verbs, objects = svo.verb_tokens(self._verbs), svo.noun_tokens(self._objects)
        predicate = np.where(verbs == UNKNOWN, UNSEEN_WORD, svo.log_verb(subjects, verbs))
        predicate += np.where(objects == UNKNOWN, UNSEEN_WORD, svo.log_object(subjects, verbs, objects))
        predicate += np.log([self._preposition_share(*phrase) for phrase in self._phrases])
        subject = np.where(subjects == UNKNOWN, 1.5 * UNSEEN_WORD, svo.log_subject(subjects))
        if not any(hypothesis.nobody for hypothesis in self._prior):
            subject += LIFELESS_SUBJECT * np.array(
                [[self._lexicon.category(noun) not in (*ACTORS, None)] for noun in self._subjects]
            )
        return TEXT_WEIGHT * (subject + predicate)

    def _prior_triples(self) -> np.ndarray:
        """The learnt planner has weighed the text already, so its triples are as plausible as it finds them."""
        scores = np.full(self._same_noun.shape, -np.inf)
        columns = {phrase: column for column, phrase in enumerate(self._phrases)}
        for triple, probability, *_ in reversed(self._prior):
            if triple.subject in self._subjects:
                scores[self._subjects.index(triple.subject), columns[triple[1:]]] = (
                    np.log(probability + 1e-30) + UNSEEN_WORD
                )
        return scores

    def _prior_parts(self) -> np.ndarray:
        shares: dict[object, float] = defaultdict(float)
        for triple, probability, *_ in self._prior:
            shares[triple.subject] += probability
            shares[triple[1:]] += probability
        subjects, phrases = (
            np.log1p([shares[part] / PRIOR_FLOOR for part in parts]) for parts in (self._subjects, self._phrases)
        )
        return subjects[:, None] + phrases

    def _detected(self, findings: Findings) -> np.ndarray:
        subjects = np.array([self._noun_strength(noun, findings) for noun in self._subjects])[:, None]
        by_object = {noun: self._noun_strength(noun, findings) for noun in set(self._objects)}
        objects = np.array([by_object[noun] for noun in self._objects])
        # Beside a prior only the stronger noun counts, so that furniture does not decide the verb.
        nouns = np.where(self._same_noun | bool(self._prior), np.maximum(subjects, objects), subjects + objects)
        if not self._prior and not subjects[person := self._subjects.index("person")]:
            nouns[person] += UNSEEN_PERSON
        return nouns + self._actions(findings)

    def _repeated_actors(self, all_findings: Sequence[Findings]) -> np.ndarray:
        """An object may not be the subject over again, unless two were seen: "a fish is filleting a fish"."""
        lexicon = self._lexicon
        several = {noun for one in all_findings for noun, found in one.nouns.items() if (found.evidence.count or 1) > 1}
        mutual = (
            done.verb for one in all_findings for doer, done in one.actions if done.object in (doer or ANOTHER, ANOTHER)
        )
        done_to_another = {kind for verb in mutual for kind in lexicon.expansion(verb)}

        @cache
        def column(target: str | None, is_mutual: bool) -> list[bool]:
            return [
                target is not None
                and lexicon.are_related(subject, target)
                and not (subject == target and (subject in several or is_mutual))
                for subject in self._subjects
            ]

        repeats = np.array([column(target, verb in done_to_another) for verb, _, target in self._phrases]).T
        return np.where(repeats & np.isinf(self._prior_triples()), -np.inf, 0)

    def _preposition_share(self, verb: str, preposition: str | None, target: str | None) -> float:
        if target is None:
            return 1
        return max(0.01, self._usage.preposition_shares(verb, target, self._lexicon).get(preposition or DIRECT, 0.05))

    def _noun_strength(self, noun: str | None, findings: Findings) -> float:
        return max((_weighted(found) for seen, found in findings.nouns.items() if self._is_a(noun, seen)), default=0.0)

    def _actions(self, findings: Findings) -> np.ndarray:
        """Different verbs add up, since whoever follows also moves."""
        by_verb: dict[str, np.ndarray] = {}
        for (doer, (verb, _, wanted, _)), finding in findings.actions.items():
            expansion = self._lexicon.expansion(verb)
            kinds = {kind: _weighted(finding) + NARROWER_VERB * np.log(wup) for kind, wup in expansion.items()}
            rows = np.array([doer is None or self._is_a(subject, doer) for subject in self._subjects])[:, None]
            columns = np.array([kinds.get(kind, 0.0) for kind in self._verbs])
            if wanted == ANOTHER:
                rows = rows & self._same_noun
            elif wanted:
                columns *= [self._is_a(target, wanted) for target in self._objects]
            by_verb[verb] = np.maximum(by_verb.get(verb, 0), rows * columns)
        return sum(by_verb.values(), np.zeros((len(self._subjects), len(self._phrases))))

    def _is_a(self, noun: str | None, general: str) -> bool:
        if noun is None or noun == general:
            return noun == general
        lexicon = self._lexicon
        return lexicon.is_kind_of(lexicon.known_noun(noun) or noun, lexicon.synonyms.get(general, general))


def _weighted(finding: Finding) -> float:
    return finding.strength * (1 + (SURE_DETECTOR_WEIGHT - 1) * finding.evidence.probability**2)
