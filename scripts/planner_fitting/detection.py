"""Fits what comes before the features: the mean picture, the labels' calibration and the retrieval."""

import itertools
from collections import defaultdict

import numpy as np
from sklearn.linear_model import LogisticRegression
from vidtext_detectors.siglip import TOP_K, log_ranks

from vidtext.core.ranking import largest
from vidtext.evaluation.captions import plain
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import Calibration, Retrieval
from vidtext.knowledge.function_words import FUNCTION_WORDS
from vidtext.models.siglip import pool

from .captions import share_using, stems_by_caption
from .clips import Clip
from .own_captions import OthersCaptions

CALIBRATED_LABELS = 60  # of each kind and clip: the best by score, and the commonest
RETRIEVALS = [Retrieval(*numbers) for numbers in itertools.product((0.2, 0.35, 0.5), (1.5, 2.2, 3))]
STRIDE = 8  # these have few numbers, so a part of the stills will do


def mean_picture(clips: list[Clip]) -> np.ndarray:
    return np.mean([pool(clip.pictures) for clip in clips], axis=0)


def calibrate(clips: list[Clip], mean: np.ndarray, knowledge: Knowledge) -> dict[str, Calibration]:
    vectors, found = knowledge.vectors, defaultdict(list)
    kinds = {kind: np.flatnonzero(vectors.kinds == kind) for kind in TOP_K}
    usual = vectors.cosines(mean)
    for clip in clips[::STRIDE]:
        scores, stems = vectors.cosines(pool(clip.pictures)), stems_by_caption(clip.captions)
        for kind, rows in kinds.items():
            ranks = log_ranks(len(rows))
            for place in {
                *largest(scores[rows] - usual[rows] / 2, CALIBRATED_LABELS).tolist(),
                *range(CALIBRATED_LABELS),
            }:
                words = (word for word in vectors.labels[rows[place]].split() if word not in FUNCTION_WORDS)
                inputs = 100 * scores[rows[place]], 100 * usual[rows[place]], ranks[place]
                found[kind].append((*inputs, share_using(" ".join(words), stems)))
    calibrations = {}
    for kind, examples in found.items():
        inputs, shares = np.array(examples)[:, :-1], np.array(examples)[:, -1]
        truth, weights = np.repeat([1, 0], len(shares)), np.concatenate([shares, 1 - shares])
        fitted = LogisticRegression(C=1e4, max_iter=500).fit(np.vstack([inputs, inputs]), truth, weights)
        slope, against, rarity = fitted.coef_[0].tolist()
        calibrations[kind] = Calibration(100 * slope, -against / slope, rarity, float(fitted.intercept_[0]))
    return calibrations


def choose_retrieval(
    stills: list[Clip], mean: np.ndarray, knowledge: Knowledge, own_groups: dict[str, list[int]]
) -> Retrieval:
    """The one whose neighbours best predict the words of each still's own captions."""
    index, lemma, stills = knowledge.captions, knowledge.lexicon.lemma, stills[::STRIDE]
    words = [
        [index.lemmas[word] for word in map(lemma, plain(" ".join(one.captions)).split()) if word in index.lemmas]
        for one in stills
    ]

    def likelihood(retrieval: Retrieval) -> float:
        similar, total = OthersCaptions(index, retrieval), 0.0
        for still, used in zip(stills, words, strict=True):
            similar.left_out = own_groups[still.source]
            shares = index.statistics["lemmas"].mix(
                *similar.neighbours(pool(still.pictures) - mean)["clips"], len(index.lemmas)
            )
            total += np.log(shares[used] / shares.sum() + 0.01 * index.lemma_shares[used]).mean()
        return total

    return max(RETRIEVALS, key=likelihood)
