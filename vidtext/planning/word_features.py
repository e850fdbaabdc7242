"""The named features from which each word's probability in a clip is scored."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from vidtext.core.clause import NUMBERS, WordKey
from vidtext.knowledge.lexicon import PLAIN_PEOPLE, Lexicon
from vidtext.knowledge.word_model import WordModel
from vidtext.planning.observation import Observation
from vidtext.planning.similar_captions import SimilarCaptions

Columns = dict[str, np.ndarray]

FLOOR = 1e-4  # the share or probability of what was not seen at all
UNLISTED_MARGIN = -0.08  # how far the score of a label that is not listed is taken to be behind the best
KINDS = ("verb", "anybody", "plain person", "person", "animal", "place", "abstract", "noun rank", "plural", "number")


def log_share(shares: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.log(np.asarray(shares) + FLOOR)


class WordFeatures:
    def __init__(self, lexicon: Lexicon, similar: SimilarCaptions | None, model: WordModel) -> None:
        self._lexicon, self._lemmas_of, self._similar, self.model = lexicon, lexicon.content_lemmas, similar, model
        self._noun_ranks = {noun: rank for rank, noun in enumerate(lexicon.nouns)}
        self._category, self._kinds = lru_cache(20_000)(lexicon.category), lru_cache(20_000)(self._kinds_of)

    def of(self, words: Sequence[WordKey], seen: Observation) -> Columns:
        """The word model tells a plural from its singular. The other sources speak of both at once."""
        forms = [form for form, _ in words]
        lemmas = [self._lexicon.singulars.get(form, form) for form in forms]
        columns = dict(zip(KINDS, np.array(list(map(self._kinds, words)), float).T, strict=True))
        columns |= self._from_nouns(lemmas, seen) | self._from_phrases(words, seen) | self._from_motion(words, seen)
        columns |= self._from_model(forms, seen) | self._from_counts(columns, seen)
        if similar := self._similar:
            rows = [similar.index.lemmas.get(lemma, -1) for lemma in lemmas]
            columns |= {f"share in similar {kind}": log_share(one["lemmas"][rows]) for kind, one in seen.shares.items()}
            columns["in any of similar clips"] = log_share(similar.clips_using(seen.similar["clips"])[rows])
        return columns

    def _from_model(self, lemmas: Sequence[str], seen: Observation) -> Columns:
        columns = self.model.columns_of(lemmas)
        uses, usual = seen.mean_uses[columns], self.model.usual_uses[columns]
        return {
            "word model's use": uses,
            "word model's log use": np.log(uses.clip(0) + 0.01),
            "word model's best use": seen.word_uses[:, columns].max(axis=0),
            "word model's use that is due to print": uses - seen.uses_without_print[columns],
            "usual use": np.log(usual + 0.002),
            "share as a noun": self.model.noun_shares[columns],
        }

    def _from_counts(self, kinds: Columns, seen: Observation) -> Columns:
        return {
            "people counted": np.full(len(kinds["verb"]), seen.people[0]),
            "three people counted": np.full(len(kinds["verb"]), seen.people[2]),
            "several people counted": np.full(len(kinds["verb"]), seen.people[1]),
            "its kind counted": kinds["person"] * np.log(seen.people[0] + 0.02)
            + kinds["animal"] * np.log(seen.animals[0] + 0.02),
        }

    def _from_nouns(self, lemmas: Sequence[str], seen: Observation) -> Columns:
        """A word counts for a label as a part of its name, or as its colour."""
        probabilities: dict[str, float] = defaultdict(float)
        scores: dict[str, float] = defaultdict(lambda: -1.0)
        for noun, (item, score) in seen.nouns.items():
            for lemma in filter(None, [*self._lemmas_of(noun), item.colour]):
                probabilities[lemma], scores[lemma] = (
                    max(probabilities[lemma], item.probability),
                    max(scores[lemma], score),
                )
        best = max(
            (score for noun, (_, score) in seen.nouns.items() if self._category(noun) != "abstract"), default=0.0
        )
        return {
            "noun label": log_share([probabilities[lemma] for lemma in lemmas]),
            "noun label's margin": np.array([scores[lemma] - best for lemma in lemmas]).clip(UNLISTED_MARGIN),
            "best noun label": np.full(len(lemmas), best),
        }

    def _from_phrases(self, words: Sequence[WordKey], seen: Observation) -> Columns:
        totals: dict[WordKey, float] = defaultdict(float)
        shares: dict[WordKey, float] = defaultdict(float)
        scores: dict[WordKey, float] = {}
        for phrase, share in seen.phrase_shares.items():
            item, score = seen.phrases[phrase]
            for word in self._words_of(item.label):
                totals[word] += item.probability
                shares[word] += share
                scores.setdefault(word, score)
        best, in_labels = max(scores.values(), default=0.0), np.array([shares[word] for word in words])
        return {
            "activity labels": log_share([totals[word] for word in words]),
            "share of activity labels": log_share(in_labels),
            "most activity labels": in_labels,
            "activity labels' margin": np.array([scores.get(word, -1) - best for word in words]).clip(UNLISTED_MARGIN),
            "print in view": np.full(len(words), seen.print_strength),
            "best of activity labels": np.full(len(words), best),
        }

    def _from_motion(self, words: Sequence[WordKey], seen: Observation) -> Columns:
        totals: dict[WordKey, float] = defaultdict(float)
        for item, _ in seen.movements.values():
            for word in self._words_of(item.label):
                totals[word] += item.probability
        moving = np.array([totals[word] for word in words])
        surest = next(iter(seen.movement_verbs.values()), 0.0)
        rivalry = np.array([is_verb for _, is_verb in words]) * (surest - moving).clip(0) ** 2
        return {
            "word in motion": np.log(moving + 0.02),
            "word sure in motion": moving,
            "another verb in motion": rivalry,
        }

    def _words_of(self, activity: str) -> list[WordKey]:
        return [(lemma, not place) for place, lemma in enumerate(self._lemmas_of(activity))]

    def _kinds_of(self, word: WordKey) -> tuple[float, ...]:
        lemma, is_verb = word
        singular = self._lexicon.singulars.get(lemma, lemma)
        category = None if is_verb else self._category(singular)
        is_plain = singular in PLAIN_PEOPLE and not is_verb
        rank = np.log1p(self._noun_ranks.get(singular, len(self._noun_ranks))) * (not is_verb)
        categories = (category == one for one in KINDS[3:7])
        return is_verb, lemma == "person", is_plain, *categories, rank, singular != lemma, lemma in NUMBERS.values()
