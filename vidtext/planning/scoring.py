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
from vidtext.planning.support import ANOTHER, Backing, Support

POSTURES = ("sit", "stand", "lie")
UNSEEN_WORD = -5.0  # the log-probability of a word that text has never seen, and so has nothing against
# Past this lead over "person", this share of what text favours for a subject is taken back.
FAVOURED, TEMPERING = 2.0, 0.5
SECOND_ACTOR = -4.0  # one dog is evidence both for "dog" and for "running with a dog"
LIFELESS = -8.0  # when the text has a hat for a subject, the parser mostly slipped
UNSEEN_PERSON = -3.0  # for a person whom no detector saw
SURE_SPECIALIST = 2.5  # a detector with a few labels was chosen for them, so when sure it outweighs the rest
NARROWER_VERB = 4.0  # times the log-similarity of an expanded verb
BORROWED_TRAVEL = -2.5  # what an unlisted phrase loses against the one that it borrows from


@dataclass(frozen=True)
class Weights:
    """For an open-vocabulary detector and the text. benchmarks/tune.py fits them."""

    activity: float = 1.33
    subject: float = 1.14
    text_subject: float = 0.7
    text_predicate: float = 0.67
    no_object: float = 1.48  # a bare verb has less to match a picture with
    posture: float = -1.39  # captions of photographs say "sitting" far more often than those of videos do
    person: float = -0.84  # the text also calls "person" whoever it does not name
    role: float = -3.32  # "guitarist" mostly repeats the evidence of "playing a guitar"


class Terms:
    """`broad` is the support of the open-vocabulary detectors, and `specialists` that of the others."""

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
        predicate -= TEMPERING * np.maximum(0, predicate - predicate[self._person] - FAVOURED)
        subject = np.where(subjects == UNKNOWN, 1.5 * UNSEEN_WORD, svo.log_subject(subjects))
        subject += LIFELESS * np.array(
            [[self._lexicon.category(noun) not in (*ACTORS, None)] for noun in self._subjects]
        )
        posture = self._weights.posture * np.array([verb in POSTURES for verb in self._verbs])
        return self._weights.text_subject * subject + self._weights.text_predicate * predicate + posture

    def broad(self, support: Support) -> np.ndarray:
        weights, nouns = self._weights, {noun: backing.strength for noun, backing in support.nouns.items()}
        listed = {action.predicate[:3]: backing.strength for action, backing in reversed(support.actions.items())}
        activities = np.array([listed.get(phrase, 0.0) for phrase in self._phrases])
        bare = [
            not phrase[2] and phrase in listed and not self._usage.wants_object(phrase[0]) for phrase in self._phrases
        ]
        roles = [self._lexicon.category(noun) == "person" and noun not in PLAIN_PEOPLE for noun in self._subjects]
        by_subject = weights.subject * np.array([nouns.get(noun, 0.0) for noun in self._subjects])
        by_subject += weights.role * np.array(roles)
        by_subject[self._person] += weights.person
        return by_subject[:, None] + weights.activity * activities + weights.no_object * np.array(bare)

    def specialist(self, support: Support, broad: Sequence[Support]) -> np.ndarray:
        subjects = np.array([self._noun_strength(noun, support) for noun in self._subjects])[:, None]
        by_object = {noun: self._noun_strength(noun, support) for noun in set(self._objects)}
        objects = np.array([by_object[noun] for noun in self._objects])
        # Beside a broad detector, one noun is enough: a box detector's chairs must not crowd out the action.
        nouns = np.where(self._same_noun | bool(broad), np.maximum(subjects, objects), subjects + objects)
        if not broad and not subjects[self._person]:
            nouns[self._person] += UNSEEN_PERSON
        actions = self._actions(support)
        return nouns + actions + (actions > 0) * sum(map(self._borrowed_travel, broad))

    def second_actors(self, broad: Sequence[Support], specialists: Sequence[Support]) -> np.ndarray:
        """The cost of an object that may be the subject over again: "a fish is filleting a fish" takes two fish."""
        lexicon, supports = self._lexicon, [*broad, *specialists]
        several = {noun for one in supports for noun, found in one.nouns.items() if (found.evidence.count or 1) > 1}
        mutual = (
            done.verb for one in supports for doer, done in one.actions if done.object in (doer or ANOTHER, ANOTHER)
        )
        done_to_another = {kind for verb in mutual for kind in lexicon.expansion(verb)}
        categories = list(map(lexicon.category, self._subjects))

        def cost(subject: str, target: str, is_mutual: bool) -> float:
            if subject == target and (subject in several or is_mutual):
                return 0
            is_person = lexicon.category(subject) == "person"
            if lexicon.are_related(subject, target):
                return SECOND_ACTOR if broad and is_person else -np.inf
            return SECOND_ACTOR if broad and not is_person else 0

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

    def _noun_strength(self, noun: str | None, support: Support) -> float:
        return max((_weighted(found) for seen, found in support.nouns.items() if self._is_a(noun, seen)), default=0.0)

    def _actions(self, support: Support) -> np.ndarray:
        """Different verbs add up, since whoever follows also moves."""
        by_verb: dict[str, np.ndarray] = {}
        for (doer, (verb, _, wanted, _)), backing in support.actions.items():
            expansion = self._lexicon.expansion(verb)
            kinds = {kind: _weighted(backing) + NARROWER_VERB * np.log(wup) for kind, wup in expansion.items()}
            rows = np.array([doer is None or self._is_a(subject, doer) for subject in self._subjects])[:, None]
            columns = np.array([kinds.get(kind, 0.0) for kind in self._verbs])
            if wanted == ANOTHER:
                rows = rows & self._same_noun
            elif wanted:
                columns *= [self._is_a(target, wanted) for target in self._objects]
            by_verb[verb] = np.maximum(by_verb.get(verb, 0), rows * columns)
        return sum(by_verb.values(), np.zeros((len(self._subjects), len(self._phrases))))

    def _borrowed_travel(self, support: Support) -> np.ndarray:
        """In a still picture, all ways of going somewhere look alike, so an unlisted one borrows from the best."""
        listed, travels = {action.predicate[:3] for action in support.actions}, self._lexicon.travels
        journeys = (
            found
            for (_, done), found in support.actions.items()
            if travels(done.verb) and (done.preposition or not done.object)
        )
        best = next((found.strength for found in journeys), 0)
        borrowed = self._weights.activity * (best + BORROWED_TRAVEL)
        return np.array([borrowed * (travels(phrase[0]) and phrase not in listed) for phrase in self._phrases])

    def _is_a(self, noun: str | None, general: str) -> bool:
        if noun is None or noun == general:
            return noun == general
        lexicon = self._lexicon
        return lexicon.is_kind_of(lexicon.known_noun(noun) or noun, lexicon.synonyms.get(general, general))


def _weighted(backing: Backing) -> float:
    return backing.strength * (1 + (SURE_SPECIALIST - 1) * backing.evidence.probability**2)
