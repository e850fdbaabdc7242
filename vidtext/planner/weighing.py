"""The default planner: evidence and the SVO model, added in log space."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from vidtext.evidence import Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.svo import UNKNOWN
from vidtext.knowledge.usage import DIRECT
from vidtext.planner import consensus
from vidtext.planner.reading import LabelReader
from vidtext.planner.support import Action, Support, gather
from vidtext.triple import Hypothesis, Triple

Phrase = tuple[str, str | None, str | None]  # verb, preposition, object

TOP_SUBJECTS = 12
TOP_NOUNS = 6  # of each detector, to pair with bare verbs
VERBS_FROM_TEXT = 8  # for each noun that no activity mentions
KEPT_HYPOTHESES = 200
UNSEEN_WORD = -5.0  # the log-probability of a word that text has never seen, and so has nothing against


@dataclass(frozen=True)
class Weights:
    """The first four weigh an open-vocabulary detector and the text. benchmarks/tune.py fits them."""

    activity: float = 1.0
    subject: float = 1.0
    object: float = 0.3
    text_subject: float = 0.8
    text_predicate: float = 0.6
    specialist: float = 2.0  # a detector with a short list of labels was chosen for those very labels
    expansion: float = 4.0  # the cost of a narrower verb, times its log-similarity


class Planner:
    def __init__(
        self, knowledge: Knowledge, open_vocabulary: Collection[str] = (), weights: Weights = Weights()
    ) -> None:  # noqa: B008
        """`open_vocabulary` names the detectors that score the whole lexicon."""
        self._lexicon, self._svo, self._usage = knowledge.lexicon, knowledge.svo, knowledge.usage
        self._open_vocabulary = open_vocabulary
        self._verbs = list(self._lexicon.verbs)
        self._verb_tokens = self._svo.verb_tokens(self._verbs)
        self.weights = weights
        self.reader = LabelReader(knowledge)

    def hypotheses(self, evidence: Sequence[Evidence]) -> list[Hypothesis]:
        """Readings of the clip, likeliest first."""
        supports = gather(evidence, self.reader)
        broad = [support for name, support in supports.items() if name in self._open_vocabulary]
        specialists = [support for name, support in supports.items() if name not in self._open_vocabulary]
        subjects = self._subjects(broad, specialists)
        phrases = self._phrases(subjects, broad, specialists)
        if not phrases:
            return []
        scores = self._text_scores(subjects, phrases)
        for support in broad:
            scores += self._broad_scores(support, subjects, phrases)
        for support in specialists:
            nouns = self._noun_scores(support, subjects, phrases, once=bool(broad))
            scores += self.weights.specialist * (nouns + self._action_scores(support, subjects, phrases))
        scores[self._self_directed(subjects, phrases, supports.values())] = -np.inf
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

    def _category(self, noun: str) -> str | None:
        known = self._lexicon.known_noun(noun)
        return self._lexicon.nouns[known].category if known else None

    def _subjects(self, broad: list[Support], specialists: list[Support]) -> list[str]:
        subjects = ["person"]
        for support in broad:
            subjects += islice(
                (noun for noun in support.nouns if self._category(noun) in (*ACTORS, None)), TOP_SUBJECTS
            )
        for support in specialists:
            subjects += [
                *islice(support.nouns, TOP_NOUNS),
                *(subject for subject, _ in support.actions if subject),
            ]
        return list(dict.fromkeys(subjects))

    def _phrases(self, subjects: list[str], broad: list[Support], specialists: list[Support]) -> list[Phrase]:
        phrases: list[Phrase] = [action.predicate[:3] for support in broad for action in support.actions]
        named = {target for _, _, target in phrases}
        seen = list(
            dict.fromkeys(
                noun for support in (*specialists, *broad) for noun in islice(support.nouns, TOP_NOUNS)
            )
        )
        for support in specialists:
            for _, (verb, preposition, target, wording) in support.actions:
                if wording:
                    phrases.append((verb, preposition, target))
                else:
                    targets = [target] if target else [None, *seen]
                    phrases += [
                        self._joined(narrower, noun) for narrower in self._expansion(verb) for noun in targets
                    ]
        if broad or not phrases:
            unnamed: list[str | None] = [noun for noun in seen if noun not in named]
            phrases += self._suggested(subjects, unnamed if phrases or not seen else [None, *unnamed])
        return list(dict.fromkeys(phrases))

    def _expansion(self, verb: str) -> dict[str, float]:
        """The verb and its narrower kinds, with their similarity: to ride is to move, but to juggle is not to play."""
        entry = self._lexicon.verbs.get(verb)
        return {verb: 1.0} | ({kind: min(entry.similar[kind], 0.9) for kind in entry.kinds} if entry else {})

    def _joined(self, verb: str, target: str | None) -> Phrase:
        preposition = (
            next(iter(self._usage.preposition_shares(verb, target, self._lexicon))) if target else DIRECT
        )
        return verb, preposition or None, target

    def _suggested(self, subjects: list[str], targets: list[str | None]) -> list[Phrase]:
        """What text says is done with each noun."""
        if not targets:
            return []
        actors = self._svo.noun_tokens(subjects[:3])[:, None, None]
        likely = self._svo.log_probability(actors, self._verb_tokens, self._svo.noun_tokens(targets)[:, None])
        best = np.argsort(-(likely - self._svo.log_subject(actors)).max(axis=0), kind="stable")[
            :, :VERBS_FROM_TEXT
        ]
        return [
            self._joined(self._verbs[verb], target)
            for target, verbs in zip(targets, best, strict=True)
            for verb in verbs
        ]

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
        subject = np.where(actors == UNKNOWN, 2 * UNSEEN_WORD, self._svo.log_subject(actors))
        return self.weights.text_subject * subject + self.weights.text_predicate * (
            predicate + np.log(np.maximum(shares, 0.01))
        )

    def _broad_scores(self, support: Support, subjects: list[str], phrases: list[Phrase]) -> np.ndarray:
        nouns = {noun: backing.strength for noun, backing in support.nouns.items()}
        actions = {
            action.predicate[:3]: backing.strength for action, backing in reversed(support.actions.items())
        }
        # A phrase with no object is judged as if it had one of ordinary strength, so that neither kind is favoured.
        objects = np.array([nouns.get(target, 0.0) if target else np.nan for _, _, target in phrases])
        strengths = np.array([actions.get(phrase, 0.0) for phrase in phrases])
        named = ~np.isnan(objects)
        objects[~named] = np.average(objects[named], weights=np.exp(strengths[named])) if named.any() else 0
        by_subject = self.weights.subject * np.array([nouns.get(subject, 0.0) for subject in subjects])
        return by_subject[:, None] + self.weights.activity * strengths + self.weights.object * objects

    def _noun_scores(
        self, support: Support, subjects: list[str], phrases: list[Phrase], *, once: bool
    ) -> np.ndarray:
        """With `once`, naming one of the detector's nouns is enough: its chairs must not crowd out the action."""

        def strength(noun: str | None) -> float:
            backing = (
                found.strength for seen, found in support.nouns.items() if noun and self._is_a(noun, seen)
            )
            return max(backing, default=0.0)

        by_target = {target: strength(target) for _, _, target in phrases}
        actors = np.array([strength(subject) for subject in subjects])[:, None]
        objects = np.array([by_target[target] for _, _, target in phrases])
        return np.maximum(actors, objects) if once else actors + objects

    def _action_scores(self, support: Support, subjects: list[str], phrases: list[Phrase]) -> np.ndarray:
        scores = np.zeros((len(subjects), len(phrases)))
        for action, backing in support.actions.items():
            rows = [action.subject is None or self._is_a(subject, action.subject) for subject in subjects]
            scores = np.maximum(scores, np.outer(rows, self._matches(action, backing.strength, phrases)))
        return scores

    def _matches(self, action: Action, strength: float, phrases: list[Phrase]) -> list[float]:
        verbs, wanted = self._expansion(action.predicate.verb), action.predicate.object
        cost = self.weights.expansion / self.weights.specialist
        return [
            strength + cost * np.log(verbs[verb])
            if verb in verbs and (not wanted or (target and self._is_a(target, wanted)))
            else 0
            for verb, _, target in phrases
        ]

    def _is_a(self, noun: str, general: str) -> bool:
        known = self._lexicon.known_noun
        return noun == general or self._lexicon.is_kind_of(
            known(noun) or noun, self._lexicon.synonyms.get(general, general)
        )

    def _self_directed(
        self, subjects: list[str], phrases: list[Phrase], supports: Collection[Support]
    ) -> np.ndarray:
        """Where one thing would be both subject and object. That takes two of it, seen as two."""
        several = {
            noun
            for support in supports
            for noun, found in support.nouns.items()
            if (found.evidence.count or 1) > 1
        }
        several |= {
            action.subject
            for support in supports
            for action in support.actions
            if action.subject and action.subject == action.predicate.object
        }
        targets = [target for _, _, target in phrases]
        distinct = list(dict.fromkeys(targets))
        same = np.array(
            [
                [self._is_one_thing(subject, target) and subject not in several for target in distinct]
                for subject in subjects
            ]
        )
        column = {target: index for index, target in enumerate(distinct)}
        return same[:, [column[target] for target in targets]]

    def _is_one_thing(self, subject: str, target: str | None) -> bool:
        is_kind_of = self._lexicon.is_kind_of
        return target is not None and (
            is_kind_of(target, subject) and subject != "person" or is_kind_of(subject, target)
        )
