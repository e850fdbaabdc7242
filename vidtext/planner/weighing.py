"""The default planner: evidence and the SVO model, added in log space."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from vidtext.evidence import Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS, PLAIN_PEOPLE
from vidtext.knowledge.svo import UNKNOWN
from vidtext.knowledge.usage import DIRECT
from vidtext.planner import consensus
from vidtext.planner.candidates import Candidates, Phrase
from vidtext.planner.reading import LabelReader
from vidtext.planner.support import ANOTHER, Backing, Support, gather, promote
from vidtext.triple import Hypothesis, Triple

KEPT_HYPOTHESES = 300
UNSEEN_WORD = -5.0  # the log-probability of a word that text has never seen, and so has nothing against
SURE_SPECIALIST = 2.5  # a detector with a few labels was chosen for them, so when sure it outweighs the rest
FAVOURED, TEMPERING = 2.0, 0.7
NARROWER_VERB = 4.0  # times the log-similarity of an expanded verb
NOUN_FOR_PHRASE, BORROWED_TRAVEL = -3.0, -2.0  # in log-odds


@dataclass(frozen=True)
class Weights:
    """Of an open-vocabulary detector's log-odds, and of the text's log-probabilities. benchmarks/tune.py fits them."""

    activity: float = 1.45
    subject: float = 1.25
    text_subject: float = 0.65
    text_predicate: float = 0.58
    no_object: float = 1.6  # a bare verb has less to match a picture with
    person: float = -0.9  # the text also calls "person" whoever it does not name
    role: float = -4.0  # "guitarist" mostly repeats the evidence of "playing a guitar"
    second_actor: float = -4.0  # one dog is evidence both for "dog" and for "running with a dog"


class Planner:
    def __init__(
        self, knowledge: Knowledge, open_vocabulary: Collection[str] = (), requested: Collection[str] = ()
    ) -> None:
        """`open_vocabulary` names the detectors that score the whole lexicon; `requested`, the user's own labels."""
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._open_vocabulary, self._requested = open_vocabulary, requested
        self._candidates = Candidates(knowledge)
        self.weights = Weights()
        self.reader = LabelReader(knowledge)

    def hypotheses(self, evidence: Sequence[Evidence]) -> list[Hypothesis]:
        """Readings of the clip, likeliest first."""
        supports = gather(
            [*filter(self._is_possible, evidence), *promote(evidence, self._requested)], self.reader
        )
        broad = [support for name, support in supports.items() if name in self._open_vocabulary]
        specialists = [support for name, support in supports.items() if name not in self._open_vocabulary]
        subjects = self._candidates.subjects(broad, specialists)
        phrases = self._candidates.phrases(subjects, broad, specialists)
        if not phrases:
            return []
        scores = self._text_scores(subjects, phrases) + self._second_actors(
            subjects, phrases, list(supports.values()), broad=bool(broad)
        )
        for support in broad:
            scores += self._broad_scores(support, subjects, phrases)
        for support in specialists:
            actions = self._action_scores(support, subjects, phrases)
            scores += actions + self._noun_scores(support, subjects, phrases, once=bool(broad))
            scores += (actions > 0) * sum(self._travel_scores(other, phrases) for other in broad)
        best = np.argsort(-scores, axis=None, kind="stable")[:KEPT_HYPOTHESES]
        odds = np.exp(scores.flat[best] - scores.max())
        found = zip(*np.unravel_index(best, scores.shape), (odds / odds.sum()).tolist(), strict=True)
        return [
            Hypothesis(Triple(subjects[row], *phrases[column]), share)
            for row, column, share in found
            if share
        ]

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        return consensus.choose(hypotheses, count, self._lexicon)

    def _is_possible(self, item: Evidence) -> bool:
        """A tracker sees a knife move too, but that is not the knife's doing."""
        return item.subject is None or self._lexicon.category(self.reader.noun(item.subject)) in (
            *ACTORS,
            None,
        )

    def _text_scores(self, subjects: list[str], phrases: list[Phrase]) -> np.ndarray:
        actors = self._svo.noun_tokens(subjects)[:, None]
        verbs = self._svo.verb_tokens([verb for verb, _, _ in phrases])
        objects = self._svo.noun_tokens([target for _, _, target in phrases])
        shares = [
            self._usage.preposition_shares(verb, target, self._lexicon).get(preposition or DIRECT, 0.05)
            if target
            else 1
            for verb, preposition, target in phrases
        ]
        predicate = np.where(verbs == UNKNOWN, UNSEEN_WORD, self._svo.log_verb(actors, verbs))
        predicate += np.where(objects == UNKNOWN, UNSEEN_WORD, self._svo.log_object(actors, verbs, objects))
        predicate += np.log(np.maximum(shares, 0.01))
        # Text may rule a reading out, but not dictate one: most birds in captions fly, and most in videos do not.
        predicate -= TEMPERING * np.maximum(0, predicate - predicate[subjects.index("person")] - FAVOURED)
        subject = np.where(actors == UNKNOWN, 2 * UNSEEN_WORD, self._svo.log_subject(actors))
        return self.weights.text_subject * subject + self.weights.text_predicate * predicate

    def _broad_scores(self, support: Support, subjects: list[str], phrases: list[Phrase]) -> np.ndarray:
        actions = {action.predicate[:3]: backing for action, backing in reversed(support.actions.items())}
        activities = _strengths(actions, phrases)
        # A noun that is in none of the detector's phrases must speak for those that text suggests for it.
        named = {target for _, _, target in actions}
        as_phrase = (
            activities.max() - _strengths(support.nouns, list(support.nouns)).max(initial=0) + NOUN_FOR_PHRASE
        )
        unnamed = {
            noun: found.strength + as_phrase for noun, found in support.nouns.items() if noun not in named
        }
        activities = np.maximum(activities, [unnamed.get(target or "", 0) for _, _, target in phrases])
        complete = [
            not phrase[2] and phrase in actions and not self._usage.wants_object(phrase[0])
            for phrase in phrases
        ]
        by_phrase = self.weights.activity * activities + self.weights.no_object * np.array(complete)
        roles = np.array(
            [self._lexicon.category(noun) == "person" and noun not in PLAIN_PEOPLE for noun in subjects]
        )
        by_subject = self.weights.subject * _strengths(support.nouns, subjects) + self.weights.role * roles
        by_subject[subjects.index("person")] += self.weights.person
        return by_subject[:, None] + by_phrase

    def _travel_scores(self, support: Support, phrases: list[Phrase]) -> np.ndarray:
        """In a still picture, one way of going somewhere looks like another. So one that the detector does not
        list may borrow the strength of the best that it does, if a specialist has seen it."""
        listed, travels = {action.predicate[:3] for action in support.actions}, self._lexicon.travels
        best = next(
            (found.strength for action, found in support.actions.items() if travels(action.predicate.verb)), 0
        )
        borrowed = self.weights.activity * max(0, best + BORROWED_TRAVEL)
        return np.array([borrowed * (travels(phrase[0]) and phrase not in listed) for phrase in phrases])

    def _noun_scores(
        self, support: Support, subjects: list[str], phrases: list[Phrase], *, once: bool
    ) -> np.ndarray:
        """With `once`, naming one of the detector's nouns is enough: its chairs must not crowd out the action."""

        def strength(noun: str | None) -> float:
            return max(
                (_weighted(found) for seen, found in support.nouns.items() if self._is_a(noun, seen)),
                default=0.0,
            )

        by_target = {target: strength(target) for target in {target for _, _, target in phrases}}
        actors = np.array([strength(subject) for subject in subjects])[:, None]
        objects = np.array([by_target[target] for _, _, target in phrases])
        return np.maximum(actors, objects) if once else actors + objects

    def _action_scores(self, support: Support, subjects: list[str], phrases: list[Phrase]) -> np.ndarray:
        """Different verbs add up, since whoever follows also moves."""
        by_verb: dict[str, np.ndarray] = {}
        for (doer, (verb, _, wanted, _)), backing in support.actions.items():
            kinds = {
                kind: _weighted(backing) + NARROWER_VERB * np.log(wup)
                for kind, wup in self._lexicon.expansion(verb).items()
            }
            rows = np.array([doer is None or self._is_a(subject, doer) for subject in subjects])[:, None]
            columns = np.array([kinds.get(kind, 0) for kind, _, _ in phrases])
            if wanted == ANOTHER:
                rows = rows & np.array(
                    [[subject == target for _, _, target in phrases] for subject in subjects]
                )
            elif wanted:
                columns *= [self._is_a(target, wanted) for _, _, target in phrases]
            by_verb[verb] = np.maximum(by_verb.get(verb, 0), rows * columns)
        return sum(by_verb.values(), np.zeros((len(subjects), len(phrases))))

    def _is_a(self, noun: str | None, general: str) -> bool:
        if noun is None or noun == general:
            return noun == general
        return self._lexicon.is_kind_of(
            self._lexicon.known_noun(noun) or noun, self._lexicon.synonyms.get(general, general)
        )

    def _second_actors(
        self, subjects: list[str], phrases: list[Phrase], supports: list[Support], *, broad: bool
    ) -> np.ndarray:
        """The cost of an object that may be the subject over again: "a fish is filleting a fish" takes two fish."""
        several = {
            noun
            for support in supports
            for noun, found in support.nouns.items()
            if (found.evidence.count or 1) > 1
        }
        mutual = (
            p.verb
            for support in supports
            for doer, p in support.actions
            if p.object and p.object in (doer, ANOTHER)
        )
        done_to_another = {kind for verb in mutual for kind in self._lexicon.expansion(verb)}
        lexicon = self._lexicon

        @cache
        def cost(subject: str, target: str, is_mutual: bool) -> float:
            if subject == target and (subject in several or is_mutual):
                return 0
            is_person = lexicon.category(subject) == "person"
            if lexicon.are_related(subject, target):
                return self.weights.second_actor if broad and is_person else -np.inf
            return self.weights.second_actor if broad and not is_person else 0

        costs = np.zeros((len(subjects), len(phrases)))
        categories = [lexicon.category(subject) for subject in subjects]
        for column, (verb, _, target) in enumerate(phrases):
            if target and (category := lexicon.category(target)) in categories:
                rows = [row for row, other in enumerate(categories) if other == category]
                costs[rows, column] = [cost(subjects[row], target, verb in done_to_another) for row in rows]
        return costs


def _strengths(backings: dict, keys: Sequence[object]) -> np.ndarray:
    return np.array([backings[key].strength if key in backings else 0.0 for key in keys])


def _weighted(backing: Backing) -> float:
    return backing.strength * (1 + (SURE_SPECIALIST - 1) * backing.evidence.probability**2)
