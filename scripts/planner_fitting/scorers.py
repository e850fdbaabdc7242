"""Fits the three scorers in turn: of words, of a clause's truth, and of its merit."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vidtext.core.probability import sigmoid
from vidtext.knowledge.fitted import Perceptron, Scorers
from vidtext.planning.scoring import TRUTH, clause_columns
from vidtext.planning.word_features import Columns

from .examples import Example
from .networks import Sizes, fit_probabilities, fit_ranker

WORD_SIZES = Sizes(networks=2, units=64, steps=10_000, batch=512, decay=0.02)
TRUTH_SIZES = Sizes(networks=4, units=12, steps=1000, batch=512, decay=0.3)
RANKER_SIZES = Sizes(networks=3, units=16, steps=1200, batch=64, decay=0.1)
DOUBT_COST = 0.5
OPTIONS = 80  # the clauses of each clip that the ranker learns from
SIMILAR_CAPTIONS = "similar"  # in the name of each feature that needs the caption index
# Probabilities are on the scale of the first collection. A clip is what users describe, and there are few.
COLLECTION_WEIGHTS = {
    "msrvtt": 5,
    "stills/msrvtt": 1,
    "msvd": 8,
    "stills/coco": 1.5,
    "stills/everyday": 4,
    "stills/printed": 2,
}
ACTION_WEIGHT = 2


def fit(examples: Sequence[Example], without: str | None = None) -> Scorers:
    """`without` is a pattern for the features to leave out."""
    words = fit_words(examples, without)
    columns = {one: columns_of(one, words) for one in examples}
    truth = fit_truth(columns, without)
    return Scorers(words, truth, fit_merit(columns, truth, without))


def fit_words(examples: Sequence[Example], without: str | None = None) -> Perceptron:
    columns = [one.candidates.word_features for one in examples]
    return _fit(examples, columns, [one.word_truths for one in examples], without, WORD_SIZES)


def columns_of(example: Example, words: Perceptron) -> Columns:
    candidates = example.candidates
    return clause_columns(candidates, sigmoid(words(candidates.word_features))[candidates.slot_words])


def fit_truth(columns: Mapping[Example, Columns], without: str | None = None) -> Perceptron:
    judged = [one for one in columns if one.clause_truths]
    rows = [{name: values[list(one.clause_truths)] for name, values in columns[one].items()} for one in judged]
    return _fit(judged, rows, [np.c_[list(one.clause_truths.values())] for one in judged], without, TRUTH_SIZES)


def fit_merit(columns: Mapping[Example, Columns], truth: Perceptron, without: str | None = None) -> Perceptron:
    """Doubt costs by its log, so that an unlikely clause loses however much it would tell."""
    options, rewards = [], []
    for example, own in columns.items():
        places = np.resize(list(example.rewards), OPTIONS)
        options.append(chosen := {name: values[places] for name, values in own.items()})
        chosen[TRUTH] = sigmoid(truth(chosen)[:, 0])
        rewards.append(DOUBT_COST * np.log(chosen[TRUTH] + 0.02) + np.resize(list(example.rewards.values()), OPTIONS))
    tables = {name: np.array([one[name] for one in options]) for name in _kept(options[0], without)}
    return fit_ranker(tables, np.array(rewards), _weights(columns), RANKER_SIZES)


def _fit(
    examples: Sequence[Example],
    columns: Sequence[Columns],
    truths: Sequence[np.ndarray],
    without: str | None,
    sizes: Sizes,
) -> Perceptron:
    truth, lengths, collections = np.vstack(truths), list(map(len, truths)), list(COLLECTION_WEIGHTS)
    known, names = ~np.isnan(truth[:, 0]), [one.clip.collection for one in examples]
    groups = np.repeat([collections.index(name) if name in collections else 0 for name in names], lengths)
    joined = {name: np.concatenate([one[name] for one in columns])[known] for name in _kept(columns[0], without)}
    return fit_probabilities(joined, truth[known], np.repeat(_weights(examples), lengths)[known], groups[known], sizes)


def _weights(examples: Iterable[Example]) -> np.ndarray:
    return np.array([COLLECTION_WEIGHTS.get(one.clip.collection, ACTION_WEIGHT) for one in examples], float)


def _kept(names: Iterable[str], without: str | None) -> list[str]:
    return [name for name in names if not (without and re.search(without, name))]
