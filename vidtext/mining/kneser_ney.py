"""Interpolated Kneser-Ney smoothing (Chen and Goodman 1999), for the SVO model and the n-gram model alike."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from vidtext.knowledge.backoff import TOKEN_BITS, BackoffModel, Level, pack

DISCOUNT = 0.75


def train(counts: Mapping[tuple[int, ...], int], vocabulary_size: int, *, min_count: int = 1) -> BackoffModel:
    """Smooth the counts of n-grams of up to three tokens. Trigrams under `min_count` are pruned."""
    order = max(map(len, counts), default=1)
    by_length: dict[int, Counter[tuple[int, ...]]] = {length: Counter() for length in range(1, order + 1)}
    for gram, count in counts.items():
        by_length[len(gram)][gram] = count
    for length in range(order, 1, -1):
        by_length[length - 1].update(gram[1:] for gram in by_length[length])  # continuation counts

    unigrams = np.zeros(vocabulary_size)
    for (token,), count in by_length[1].items():
        unigrams[token] = count
    kept = np.maximum(unigrams - DISCOUNT, 0) / max(unigrams.sum(), 1)
    smoothed = np.log(kept + (1 - kept.sum()) / vocabulary_size).astype(np.float32)
    model = BackoffModel([Level(np.arange(vocabulary_size), smoothed, np.zeros(0, np.int64), np.zeros(0, np.float32))])
    for length in range(2, order + 1):
        model.levels.append(_level(by_length[length], model, min_count if length == 3 else 1))
    return model


def _level(counts: Counter[tuple[int, ...]], shorter: BackoffModel, min_count: int) -> Level:
    grams = np.array(sorted(counts))
    seen = np.array([counts[gram] for gram in sorted(counts)], dtype=float)
    keys = pack(grams)
    context_keys, context = np.unique(keys >> TOKEN_BITS, return_inverse=True)
    kept = seen >= min_count
    own = np.where(kept, seen - DISCOUNT, 0) / np.bincount(context, seen)[context]
    backoffs = 1 - np.bincount(context, own)
    probabilities = own + backoffs[context] * np.exp(shorter.log_probability(grams[:, 1:]))
    useful = backoffs < 1
    return Level(
        keys[kept],
        np.log(probabilities[kept]).astype(np.float32),
        context_keys[useful],
        np.log(backoffs[useful]).astype(np.float32),
    )
