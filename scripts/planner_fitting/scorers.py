"""Fits the four scorers in turn: of words, of n-grams, of clauses, and of confidence."""

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from vidtext.knowledge.fitted import Perceptron, Scorers
from vidtext.planning.learnt.features import Candidates, clause_columns, ngram_columns
from vidtext.planning.learnt.word_features import Columns

from .actions import OTHER
from .clips import Clip
from .networks import averaged, fit_logistic, fit_perceptron, matrix, tensor

WORD_UNITS, WORD_DECAY, WORD_STEPS = [12], 2e-4, 120
WORD_NETWORKS, NGRAM_NETWORKS = 12, 3  # averaged
SHARE_WEIGHT = 3  # a word's share is mostly near 0, so its loss would otherwise count for little
NGRAM_UNITS, NGRAM_DECAY, NGRAM_STEPS, NGRAM_STRIDE = [12], 1e-5, 100, 2
AGREEMENT = "expected agreement"
# The weights to choose among. That of AGREEMENT is 1.
CLAUSE_FEATURES = {
    "surely supported": (0, 0.15, 0.3),
    "all words supported": (0, 0.05),
    # With none, twice as many animals' clips get a made-up person, which CIDEr hardly notices.
    "subject's share": (0.1, 0.15),
    "two animals": (0, -0.1, -0.3),
    "supported and sure in motion": (0, 2, 4, 6, 9),
}
RANK_WEIGHTS = (0.5, 0.3, 0.2)  # of the rewards of a clip's best clauses; those of the first alone are too noisy
SHARPNESS = 8  # of the shipped scores, whose softmax gives the readings' probabilities
SUBJECT_REWARD = 0.25  # for the share of captions with the subject. CIDEr makes light of a wrong one
UNSUPPORTED_COST = 0.1  # of each word that no caption has. CIDEr counts a wrong word as no worse than a vague one
OTHER_WEIGHT = 4  # a false alarm against a missed event
COLLECTION_WEIGHTS = {"msrvtt": 1, "msvd": 1.5}  # MSVD has a ninth of the clips, and twice the captions for each
ACTION_WEIGHT = 0.4
CONFIDENCE_FEATURES = ("all words supported", "surely supported", "weakest word", "expected agreement", "content words")
CONFIDENCE_CLAUSES = 5  # of each clip, the best


class Example(NamedTuple):
    """A clip's candidates, with what is true of them. A clip with no captions has only `word_shares` and `allowed`."""

    clip: Clip
    candidates: Candidates
    word_shares: np.ndarray  # of the clip's captions, or NaN where that is unknown
    ngram_weights: np.ndarray | None = None
    cider: np.ndarray | None = None  # by proposal, as are the next two
    unsupported: np.ndarray | None = None
    allowed: np.ndarray | None = None


def fit(examples: Sequence[Example], without: Collection[str] = (), *, few_networks: bool = False) -> Scorers:
    """`without` names features to leave out. `few_networks` is for quick comparisons."""
    captioned = [one for one in examples if one.clip.captions]
    labelled = [one for one in examples if one.clip.action and one.allowed.any()]
    words = _fit_words(examples, without, 2 if few_networks else WORD_NETWORKS)
    scorers = Scorers(words, _fit_ngrams(captioned, words, without, 1 if few_networks else NGRAM_NETWORKS), None, None)
    columns = [clause_columns(one.candidates, scorers) for one in captioned + labelled]
    clauses = _fit_clauses(captioned, labelled, columns, without)
    best = [np.argsort(-clauses(one)[:, 0])[:CONFIDENCE_CLAUSES] for one in columns[: len(captioned)]]
    truth = np.concatenate([one.unsupported[rows] == 0 for one, rows in zip(captioned, best, strict=True)])
    chosen = [{name: one[name][rows] for name in one} for one, rows in zip(columns, best, strict=False)]
    return scorers._replace(clauses=clauses, confidence=fit_logistic(chosen, CONFIDENCE_FEATURES, truth))


def _fit_words(examples: Sequence[Example], without: Collection[str], networks: int) -> Perceptron:
    known = [~np.isnan(one.word_shares) for one in examples]
    pairs = list(zip(examples, known, strict=True))
    shares = np.concatenate([one.word_shares[rows] for one, rows in pairs])
    truth = tensor(np.column_stack([shares > 0, shares]))
    weights = np.repeat(_clip_weights(examples), [rows.sum() for rows in known])
    weights = tensor(np.outer(weights / weights.sum(), [1, SHARE_WEIGHT]))

    def loss(logits: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(logits, truth, weights, reduction="sum")

    columns = [{name: values[rows] for name, values in one.candidates.word_features.items()} for one, rows in pairs]
    settings = [*WORD_UNITS, 2], loss, WORD_DECAY, WORD_STEPS
    return averaged([fit_perceptron(columns, without, *settings, seed) for seed in range(networks)])


def _fit_ngrams(examples: Sequence[Example], words: Perceptron, without: Collection[str], networks: int) -> Perceptron:
    """There are so many that a part of them will do."""
    kept = slice(None, None, NGRAM_STRIDE)
    targets = [one.ngram_weights[kept] for one in examples]
    weights = np.repeat(_clip_weights(examples), list(map(len, targets)))
    truth, weights = tensor(np.concatenate(targets)), tensor(10 * weights / weights.sum())

    def loss(logits: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(logits[:, 0], truth, weights, reduction="sum")

    whole = (ngram_columns(one.candidates, words(one.candidates.word_features)) for one in examples)
    columns = [{name: values[kept] for name, values in one.items()} for one in whole]
    settings = [*NGRAM_UNITS, 1], loss, NGRAM_DECAY, NGRAM_STEPS
    return averaged([fit_perceptron(columns, without, *settings, seed) for seed in range(networks)])


def _fit_clauses(
    captioned: Sequence[Example], labelled: Sequence[Example], columns: Sequence[Columns], without: Collection[str]
) -> Perceptron:
    """The log of the expected agreement, plus the terms that most raise the rewards of the best-scoring clauses."""
    scales = {
        name: np.mean([one.cider.max() for one in captioned if one.clip.collection == name])
        for name in {one.clip.collection for one in captioned}
    }
    earned = [one.cider / scales[one.clip.collection] for one in captioned]
    earned = [
        cider + SUBJECT_REWARD * one.word_shares[one.candidates.subject_words] - UNSUPPORTED_COST * one.unsupported
        for cider, one in zip(earned, captioned, strict=True)
    ]
    earned += [one.allowed * (OTHER_WEIGHT if one.clip.action == OTHER else 1) for one in labelled]
    names = [AGREEMENT, *(name for name in CLAUSE_FEATURES if name not in without)]
    grid = np.array(list(itertools.product([1], *(CLAUSE_FEATURES[name] for name in names[1:]))))
    totals = np.zeros(len(grid))
    for one, rewards, weight in zip(columns, earned, _clip_weights([*captioned, *labelled]), strict=True):
        best = rewards[np.argsort(-grid @ matrix(one, names).T)[:, : len(RANK_WEIGHTS)]]
        totals += weight * best @ RANK_WEIGHTS[: best.shape[1]]
    return Perceptron(names, [(SHARPNESS * grid[totals.argmax(), :, None], np.zeros(1))])


def _clip_weights(examples: Sequence[Example]) -> np.ndarray:
    return np.array([COLLECTION_WEIGHTS.get(one.clip.collection, ACTION_WEIGHT) for one in examples], float)
