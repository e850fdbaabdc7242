"""The named features of a clip's proposed clauses. Those of their words and n-grams are scored first, and feed them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vidtext.core.clause import Clause
from vidtext.core.probability import sigmoid
from vidtext.knowledge import Knowledge
from vidtext.knowledge.captions import LONGEST_NGRAM, ngrams_of
from vidtext.knowledge.fitted import Scorers, WordModel
from vidtext.knowledge.function_words import FUNCTION_WORDS
from vidtext.planning import Wording
from vidtext.planning.learnt.observation import Observation
from vidtext.planning.learnt.similar_captions import SimilarCaptions
from vidtext.planning.learnt.word_features import Columns, WordFeatures, log_share

REMEMBERED_CLAUSES = 4096
EXPECTED_VERB_SHARE = 0.1  # of similar captions; with this many behind it, a verb needs no help from motion
SHARED_PHRASES = 30  # the labels whose n-grams count
USUAL_WORDS, WORDS_SPREAD = 8, 100  # a caption's length, and twice the variance of a difference from it


class Text(NamedTuple):
    """A clause as words. Each n-gram's weight is its part of a tf-idf vector of length 1 for its n."""

    words: tuple[str, ...]
    content: tuple[str, ...]
    subject: str  # the word that heads it
    ngrams: tuple[str, ...]
    weights: np.ndarray


class Candidates(NamedTuple):
    """One clip's proposals, with all the features that need no fitted scorer."""

    proposals: list[Clause]
    texts: list[Text]
    words: list[str]
    ngrams: list[str]
    word_features: Columns
    ngram_features: Columns
    clause_features: Columns
    # Places in `words` and `ngrams`.
    ngram_words: np.ndarray  # a row for each n-gram, with -1 where it has no content word
    clause_words: np.ndarray  # those of each clause in turn
    clause_ngrams: np.ndarray
    subject_words: np.ndarray


class Features:
    def __init__(
        self, knowledge: Knowledge, wording: Wording, similar: SimilarCaptions | None, model: WordModel
    ) -> None:
        self._wording, self._similar, self._singulars = wording, similar, knowledge.lexicon.singulars
        self._ngrams = similar.index.ngrams if similar else {}
        weights = similar.index.ngram_weights if similar else np.ones(1)
        self._ngram_weights = np.append(weights, weights.max())  # an unknown n-gram is of the rarest
        self._words = WordFeatures(knowledge.lexicon, similar, model)
        self._text = lru_cache(REMEMBERED_CLAUSES)(self._word)

    def of(self, proposals: list[Clause], seen: Observation) -> Candidates:
        texts = list(map(self._text, proposals))
        words: dict[str, int] = {}
        ngrams: dict[str, int] = {}
        clause_words = np.array([words.setdefault(word, len(words)) for text in texts for word in text.content])
        clause_ngrams = np.array([ngrams.setdefault(one, len(ngrams)) for text in texts for one in text.ngrams])
        ngram_words = np.array([[words.get(word, -1) for word in _padded(ngram)] for ngram in ngrams])
        mixes = {view: self._mix(seen, view) for view in seen.views}
        word_features = self._words.of(list(words), seen)
        if mixes:
            forms = np.array([self._ngrams.get(word, -1) for word in words])
            word_features |= {"form in clips": log_share(mixes["clips"][forms]), "rarity": self._ngram_weights[forms]}
        ngram_features = self._of_ngrams(list(ngrams), seen, mixes)
        features = word_features, ngram_features, self._of_clauses(proposals, seen)
        places = ngram_words, clause_words, clause_ngrams, np.array([words[text.subject] for text in texts])
        return Candidates(proposals, texts, list(words), list(ngrams), *features, *places)

    def _mix(self, seen: Observation, view: str) -> np.ndarray:
        assert self._similar
        return self._similar.mix("ngrams", seen.views[view], len(self._ngram_weights))

    def _of_ngrams(self, ngrams: Sequence[str], seen: Observation, mixes: Columns) -> Columns:
        labelled: dict[str, float] = {}
        for phrase, share in list(seen.phrase_shares.items())[:SHARED_PHRASES]:
            for ngram in _label_ngrams(seen.phrases[phrase].evidence.label):
                labelled[ngram] = labelled.get(ngram, 0) + share
        rows, lengths = np.array([(self._ngrams.get(ngram, -1), ngram.count(" ") + 1) for ngram in ngrams]).T
        columns = {f"{length} words": lengths == length for length in range(1, LONGEST_NGRAM + 1)}
        columns["share of activity labels"] = log_share([labelled.get(ngram, 0) for ngram in ngrams])
        if mixes:
            columns |= {"rarity": self._ngram_weights[rows], "rank": np.log1p(rows % len(self._ngram_weights))}
            columns |= {f"weight in {view}": log_share(mix[rows]) for view, mix in mixes.items()}
        return columns

    def _of_clauses(self, proposals: Sequence[Clause], seen: Observation) -> Columns:
        verbs = [clause.action.verb for clause in proposals]
        moving, said = np.array([seen.movement_verbs.get(verb, 0) for verb in verbs]), np.zeros(len(verbs))
        if self._similar and seen.views:
            lemmas = self._similar.index.lemmas
            said = seen.lemma_shares["clips"][[lemmas.get(verb.split()[0], -1) for verb in verbs]]
        return {
            "two animals": np.array(list(map(self._has_two_animals, proposals))),
            "verb in motion": moving,
            "motion overrules": moving**2 * (1 - said / EXPECTED_VERB_SHARE).clip(0),
        }

    def _has_two_animals(self, clause: Clause) -> bool:
        """They are mostly rival names for one."""
        named = (*clause.subjects, clause.action.object, *(adjunct.participant for adjunct in clause.adjuncts))
        return len({one.noun for one in named if one and self._words.category(one.noun) == "animal"}) > 1

    def _word(self, clause: Clause) -> Text:
        words = tuple(self._wording(clause).lower().split())
        lengths, ngrams = zip(*dict.fromkeys(ngrams_of(words)), strict=True)
        weights, orders = self._ngram_weights.take([self._ngrams.get(one, -1) for one in ngrams]), np.array(lengths)
        weights = weights / np.maximum(np.sqrt(np.bincount(orders, weights * weights)), 1e-6)[orders]
        content = tuple(word for word in words if word not in FUNCTION_WORDS) or words
        head = clause.subjects[0].noun.split()[-1]
        subject = next((word for word in content if head in (word, self._singulars.get(word))), content[0])
        return Text(words, content, subject, ngrams, weights)


def ngram_columns(candidates: Candidates, word_log_odds: np.ndarray) -> Columns:
    """`word_log_odds` has the word scorer's two outputs for each word."""
    shares = np.log(sigmoid(word_log_odds[:, 1]))
    lifts = shares - candidates.word_features.get("share in clips", shares)
    shares, lifts = (np.append(values, 0)[candidates.ngram_words] for values in (shares, lifts))
    return candidates.ngram_features | {
        "content words": (candidates.ngram_words >= 0).sum(axis=1),
        "all words' shares": shares.sum(axis=1),
        "least word's share": shares.min(axis=1),
        "words' lift over clips": lifts.sum(axis=1),
    }


def clause_columns(candidates: Candidates, scorers: Scorers) -> Columns:
    texts, word_log_odds = candidates.texts, scorers.words(candidates.word_features)
    supported = sigmoid(word_log_odds[:, 0])[candidates.clause_words]
    starts = np.cumsum([0, *(len(text.content) for text in texts)])[:-1]
    expected = sigmoid(scorers.ngrams(ngram_columns(candidates, word_log_odds))[:, 0])[candidates.clause_ngrams]
    overlaps = expected * np.concatenate([text.weights for text in texts])
    owners = np.repeat(np.arange(len(texts)), [len(text.ngrams) for text in texts])
    fitting = np.exp(-np.square([len(text.words) - USUAL_WORDS for text in texts]) / WORDS_SPREAD)
    all_supported = np.multiply.reduceat(supported, starts)
    return candidates.clause_features | {
        "content words": np.diff([*starts, len(supported)]),
        "subject's share": np.log(sigmoid(word_log_odds[candidates.subject_words, 1])),
        "surely supported": all_supported**2,
        # When motion overrules the captions, the words that they suggest beside its verb are suspect too.
        "supported and sure in motion": all_supported * candidates.clause_features["motion overrules"],
        "all words supported": np.log(all_supported),
        "weakest word": np.minimum.reduceat(supported, starts),
        "expected agreement": np.log(np.bincount(owners, overlaps) * fitting + 1e-3),
    }


@lru_cache(8 * REMEMBERED_CLAUSES)
def _padded(ngram: str) -> tuple[str, ...]:
    return (*ngram.split(), *[""] * LONGEST_NGRAM)[:LONGEST_NGRAM]


@lru_cache(REMEMBERED_CLAUSES)
def _label_ngrams(label: str) -> set[str]:
    return {ngram for auxiliary in ("is", "are") for _, ngram in ngrams_of([auxiliary, *label.split()])}
