"""The terms of the default planner's score. Each is a table of subjects by verb phrases, in log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS, PLAIN_PEOPLE
from vidtext.knowledge.svo import UNKNOWN
from vidtext.knowledge.usage import DIRECT
from vidtext.planning.candidates import Phrase
from vidtext.planning.findings import ANOTHER, Finding, Findings

POSTURES = ("sit", "stand", "lie")
UNSEEN_WORD = -5.0  # the log-probability of a word that text has never seen, and so has nothing against
# Past this lead over "person", this share of what text favours for a subject is taken back.
TEMPERED_FROM, TEMPERING = 2.0, 0.5
SECOND_ACTOR = -4.0  # for an object of the subject's kind, since one thing in view is evidence for both
LIFELESS_SUBJECT = -8.0  # for a subject that cannot act; in text, most of those are the parser's mistakes
UNSEEN_PERSON = -3.0  # for a person whom no detector saw
SURE_DETECTOR_WEIGHT = 2.5  # a detector with a few labels was chosen for them, so when sure it outweighs the rest
NARROWER_VERB = 4.0  # times the log-similarity of an expanded verb
UNLISTED_TRAVEL = -2.5  # what an unlisted phrase loses against the one that it borrows from


@dataclass(frozen=True)
class Weights:
    """For an open-vocabulary detector and the text. scripts/tune.py fits them."""

    activity: float = 1.33
    subject: float = 1.14
    text_subject: float = 0.7
    text_predicate: float = 0.67
    no_object: float = 1.48  # a bare verb has less to match a picture with
    posture: float = -1.39  # captions of photographs say "sitting" far more often than those of videos do
    person: float = -0.84  # the text also calls "person" whoever it does not name
    role: float = -3.32  # "guitarist" mostly repeats the evidence of "playing a guitar"


class Scorer:
    """Its methods take the findings of the open-vocabulary detectors, and those of the others."""

    def __init__(self, knowledge: Knowledge, weights: Weights, subjects: list[str], phrases: list[Phrase]) -> None:
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._weights, self._subjects, self._phrases = weights, subjects, phrases
        self._verbs = [verb for verb, _, _ in phrases]
        self._objects = [target for _, _, target in phrases]
        self._person = subjects.index("person")

    @cached_property
    def _same_noun(self) -> np.ndarray:
        return np.equal.outer(np.array(self._subjects, object), np.array(self._objects, object))

    def text(self) -> np.ndarray:
        svo = self._svo
        subjects = svo.noun_tokens(self._subjects)[:, None]
        verbs, objects = svo.verb_tokens(self._verbs), svo.noun_tokens(self._objects)
        predicate = np.where(verbs == UNKNOWN, UNSEEN_WORD, svo.log_verb(subjects, verbs))
        predicate += np.where(objects == UNKNOWN, UNSEEN_WORD, svo.log_object(subjects, verbs, objects))
        predicate += np.log([self._preposition_share(*phrase) for phrase in self._phrases])
        # Text may rule a reading out, but not dictate one: an animal does more than captions tend to tell.
        predicate -= TEMPERING * np.maximum(0, predicate - predicate[self._person] - TEMPERED_FROM)
        subject = np.where(subjects == UNKNOWN, 1.5 * UNSEEN_WORD, svo.log_subject(subjects))
        subject += LIFELESS_SUBJECT * np.array(
            [[self._lexicon.category(noun) not in (*ACTORS, None)] for noun in self._subjects]
        )
        posture = self._weights.posture * np.array([verb in POSTURES for verb in self._verbs])
        return self._weights.text_subject * subject + self._weights.text_predicate * predicate + posture

    def open_vocabulary(self, findings: Findings) -> np.ndarray:
        weights, nouns = self._weights, {noun: finding.strength for noun, finding in findings.nouns.items()}
        listed = {action.predicate[:3]: finding.strength for action, finding in reversed(findings.actions.items())}
        activities = np.array([listed.get(phrase, 0.0) for phrase in self._phrases])
        bare = [
            not phrase[2] and phrase in listed and not self._usage.wants_object(phrase[0]) for phrase in self._phrases
        ]
        roles = [self._lexicon.category(noun) == "person" and noun not in PLAIN_PEOPLE for noun in self._subjects]
        by_subject = weights.subject * np.array([nouns.get(noun, 0.0) for noun in self._subjects])
        by_subject += weights.role * np.array(roles)
        by_subject[self._person] += weights.person
        return by_subject[:, None] + weights.activity * activities + weights.no_object * np.array(bare)

    def closed_vocabulary(self, findings: Findings, open_vocabulary: Sequence[Findings]) -> np.ndarray:
        subjects = np.array([self._noun_strength(noun, findings) for noun in self._subjects])[:, None]
        by_object = {noun: self._noun_strength(noun, findings) for noun in set(self._objects)}
        objects = np.array([by_object[noun] for noun in self._objects])
        # Beside an open-vocabulary detector only the stronger noun counts, so that furniture does not decide the verb.
        nouns = np.where(self._same_noun | bool(open_vocabulary), np.maximum(subjects, objects), subjects + objects)
        if not open_vocabulary and not subjects[self._person]:
            nouns[self._person] += UNSEEN_PERSON
        actions = self._actions(findings)
        return nouns + actions + (actions > 0) * sum(map(self._unlisted_travel, open_vocabulary))

    def second_actors(self, open_vocabulary: Sequence[Findings], closed_vocabulary: Sequence[Findings]) -> np.ndarray:
        """The cost of an object that may be the subject over again: "a fish is filleting a fish" takes two fish."""
        lexicon, all_findings = self._lexicon, [*open_vocabulary, *closed_vocabulary]
        several = {noun for one in all_findings for noun, found in one.nouns.items() if (found.evidence.count or 1) > 1}
        mutual = (
            done.verb for one in all_findings for doer, done in one.actions if done.object in (doer or ANOTHER, ANOTHER)
        )
        done_to_another = {kind for verb in mutual for kind in lexicon.expansion(verb)}
        categories = list(map(lexicon.category, self._subjects))

        def cost(subject: str, target: str, is_mutual: bool) -> float:
            if subject == target and (subject in several or is_mutual):
                return 0
            is_person = lexicon.category(subject) == "person"
            if lexicon.are_related(subject, target):
                return SECOND_ACTOR if open_vocabulary and is_person else -np.inf
            return SECOND_ACTOR if open_vocabulary and not is_person else 0

        @cache
        def column(target: str | None, is_mutual: bool) -> list[float]:
            category = target and lexicon.category(target)
            pairs = zip(self._subjects, categories, strict=True)
            return [cost(subject, target, is_mutual) if target and own == category else 0 for subject, own in pairs]

        return np.array([column(target, verb in done_to_another) for verb, _, target in self._phrases], float).T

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

    def _unlisted_travel(self, findings: Findings) -> np.ndarray:
        """In a still picture, all ways of going somewhere look alike, so an unlisted one borrows from the best."""
        listed, travels = {action.predicate[:3] for action in findings.actions}, self._lexicon.travels
        journeys = (
            found
            for (_, done), found in findings.actions.items()
            if travels(done.verb) and (done.preposition or not done.object)
        )
        best = next((found.strength for found in journeys), 0)
        borrowed = self._weights.activity * (best + UNLISTED_TRAVEL)
        return np.array([borrowed * (travels(phrase[0]) and phrase not in listed) for phrase in self._phrases])

    def _is_a(self, noun: str | None, general: str) -> bool:
        if noun is None or noun == general:
            return noun == general
        lexicon = self._lexicon
        return lexicon.is_kind_of(lexicon.known_noun(noun) or noun, lexicon.synonyms.get(general, general))


def _weighted(finding: Finding) -> float:
    return finding.strength * (1 + (SURE_DETECTOR_WEIGHT - 1) * finding.evidence.probability**2)
