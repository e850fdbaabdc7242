"""Tran, Surdeanu and Cohen's measures of a response distribution against a gold one, and their test."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vidtext.core.description import Distribution
from vidtext.evaluation.feeling_similarity import hirst_st_onge

Similarity = Callable[[str, str], float]
BOOTSTRAP_SAMPLES = 10_000


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def f1(response: Distribution, gold: Distribution) -> Score:
    """Only the same word counts, and probabilities do not."""
    return sa_f1(response, gold, lambda first, second: float(first == second))


def sa_f1(response: Distribution, gold: Distribution, similarity: Similarity = hirst_st_onge) -> Score:
    """Similarity-aligned: each word earns its similarity to the closest word on the other side."""
    return _both_ways(response, gold, similarity, lambda table, own, other: table.max(axis=1).mean())


def cwsa_f1(response: Distribution, gold: Distribution, similarity: Similarity = hirst_st_onge) -> Score:
    """Constrained and weighted: a word counts for no more than the probability of its closest words."""

    def credit(table: np.ndarray, own: np.ndarray, other: np.ndarray) -> float:
        best = table.max(axis=1)
        return float(np.minimum(own, (table == best[:, None]) @ other) @ best)

    return _both_ways(response, gold, similarity, credit)


def bootstrap_p_value(better: Sequence[float], worse: Sequence[float]) -> float:
    """One-tailed and paired: the share of resampled test sets on which `better` does not win."""
    gains = np.subtract(better, worse)
    samples = np.random.default_rng(0).choice(gains, (BOOTSTRAP_SAMPLES, len(gains)))
    return float((samples.mean(axis=1) <= 0).mean())


def _both_ways(
    response: Distribution,
    gold: Distribution,
    similarity: Similarity,
    credit: Callable[[np.ndarray, np.ndarray, np.ndarray], float],
) -> Score:
    if not response or not gold:
        return Score(0.0, 0.0, 0.0)
    table = np.array([[similarity(said, wanted) for wanted in gold] for said in response])
    said, wanted = np.array(list(response.values())), np.array(list(gold.values()))
    precision, recall = float(credit(table, said, wanted)), float(credit(table.T, wanted, said))
    return Score(precision, recall, 2 * precision * recall / (precision + recall or 1))
