"""The named features of each word that a clip's proposed clauses use."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from vidtext.core.clause import MANY, NUMBERS
from vidtext.knowledge.fitted import WordModel
from vidtext.knowledge.lexicon import PLAIN_PEOPLE, Lexicon
from vidtext.planning.learnt.observation import Observation
from vidtext.planning.learnt.similar_captions import SimilarCaptions

Columns = dict[str, np.ndarray]

FLOOR = 1e-4  # the share or probability of what was not seen at all
UNLISTED_MARGIN = -0.08  # how far the score of a label that is not listed is taken to be behind the best
KINDS = ("verb", "plural", "plain person", "being", "abstract", "noun rank")


def log_share(shares: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.log(np.asarray(shares) + FLOOR)


class WordFeatures:
    def __init__(self, lexicon: Lexicon, similar: SimilarCaptions | None, model: WordModel) -> None:
        self._lexicon, self._similar, self._model = lexicon, similar, model
        self._model_rows = {lemma: row for row, lemma in enumerate(model.lemmas)}
        self._noun_ranks = {noun: rank for rank, noun in enumerate(lexicon.nouns)}
        self.category = lru_cache(20_000)(lexicon.category)
        self._kinds, self._keys = lru_cache(20_000)(self._kinds_of), lru_cache(50_000)(self._keys_of)

    def of(self, words: Sequence[str], seen: Observation) -> Columns:
        keys = [self._lexicon.singulars.get(word, word) for word in words]
        columns = dict(zip(KINDS, np.array([self._kinds(word) for word in words], float).T, strict=True))
        columns |= self._from_nouns(keys, seen) | self._from_phrases(keys, seen) | self._from_motion(keys, seen)
        if (similar := self._similar) and seen.picture is not None:
            lemmas = list(map(self._lexicon.lemma, words))
            rows = np.array([similar.index.lemmas.get(lemma, -1) for lemma in lemmas])
            known, width = rows >= 0, len(similar.index.lemmas)
            for view, shares in seen.lemma_shares.items():
                columns[f"share in {view}"] = log_share(shares[rows])
            used = similar.mix("lemmas", seen.views["clips"], width, presence=True)
            columns["in any of clips"] = log_share(known * used[rows])
            columns["share in all captions"] = log_share(known * similar.index.lemma_shares[rows])
            columns["word vector"] = known * similar.word_scores(seen.picture, rows)
            columns |= self._from_model(lemmas, seen.picture)
        return columns

    def _from_model(self, lemmas: Sequence[str], picture: np.ndarray) -> Columns:
        rows = np.array([self._model_rows.get(lemma, -1) for lemma in lemmas])
        known, direction = rows >= 0, picture / (np.linalg.norm(picture) + 1e-9)
        usual, shift = (
            known * self._model.usual_uses[rows],
            np.einsum("ij,j->i", self._model.directions[rows], direction),
        )
        return {"fitted use": usual + known * shift, "usual fitted use": np.log(usual + 0.003)}

    def _from_nouns(self, keys: Sequence[str], seen: Observation) -> Columns:
        """A word counts for a label as a part of its name, as its count or as its colour."""
        probabilities: dict[str, float] = defaultdict(float)
        scores: dict[str, float] = defaultdict(lambda: -1.0)
        for noun, (item, score) in seen.nouns.items():
            count = "group" if (item.count or 1) >= MANY else NUMBERS.get(item.count or 1)
            for word in filter(None, [*noun.split(), count, item.colour]):
                probabilities[word], scores[word] = max(probabilities[word], item.probability), max(scores[word], score)
        best = max((score for noun, score in scores.items() if self.category(noun) != "abstract"), default=0.0)
        return {
            "noun label": log_share([probabilities[key] for key in keys]),
            "noun label's margin": np.array([scores[key] - best for key in keys]).clip(UNLISTED_MARGIN),
            "best noun label": np.full(len(keys), best),
            "noun label of several": np.array(
                [key in seen.nouns and bool(seen.nouns[key].evidence.count) for key in keys]
            ),
        }

    def _from_phrases(self, keys: Sequence[str], seen: Observation) -> Columns:
        totals: dict[str, float] = defaultdict(float)
        shares: dict[str, float] = defaultdict(float)
        scores: dict[str, float] = {}
        for phrase, share in seen.phrase_shares.items():
            item, score = seen.phrases[phrase]
            for key in self._keys(item.label):
                totals[key] += item.probability
                shares[key] += share
                scores.setdefault(key, score)
        best, in_labels = max(scores.values(), default=0.0), np.array([shares[key] for key in keys])
        return {
            "activity labels": log_share([totals[key] for key in keys]),
            "share of activity labels": log_share(in_labels),
            "most activity labels": in_labels,
            "activity labels' margin": np.array([scores.get(key, -1) - best for key in keys]).clip(UNLISTED_MARGIN),
            "best of activity labels": np.full(len(keys), best),
        }

    def _from_motion(self, keys: Sequence[str], seen: Observation) -> Columns:
        totals: dict[str, float] = defaultdict(float)
        for item, _ in seen.movements.values():
            for key in self._keys(item.label):
                totals[key] += item.probability
        moving = np.array([totals[key] for key in keys])
        return {"word in motion": np.log(moving + 0.003), "word sure in motion": moving}

    def _keys_of(self, label: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._lexicon.singulars.get(word, word) for word in label.split()))

    def _kinds_of(self, word: str) -> tuple[float, ...]:
        lexicon = self._lexicon
        noun = lexicon.singulars.get(word, word)
        return (
            word.endswith("ing") and word in lexicon.verb_bases,
            word != noun,
            noun in PLAIN_PEOPLE,
            lexicon.is_being(noun),
            lexicon.category(noun) == "abstract",
            np.log1p(self._noun_ranks.get(noun, len(self._noun_ranks))),
        )
