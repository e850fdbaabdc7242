"""Fits the word model: a kernel ridge regression from a still to how many of its captions use each word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.linalg
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from scripts.stills import FOLDS
from vidtext.knowledge.function_words import FUNCTION_WORDS
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.word_model import WordModel

from .captions import word_keys
from .clips import Clip

MIN_STILLS = 4  # that a word is used of
POWER = 0.3  # of a share, since that anybody uses a word tells more than how many do
DIMENSIONS, FACTORS = 512, 1000
SHARPNESS, RIDGE = 0.9, 0.12


def fit(stills: Sequence[Clip], lexicon: Lexicon) -> dict[int | None, WordModel]:
    """Under each fold a model that did not see it, and under None one that saw all."""
    keyed = [[set(word_keys(text, lexicon)) for text in one.captions] for one in stills]
    counts = [Counter(lemma for keys in texts for lemma in {lemma for lemma, _ in keys}) for texts in keyed]
    stills_with = Counter(lemma for used in counts for lemma in used)
    lemmas = sorted(
        lemma for lemma, count in stills_with.items() if count >= MIN_STILLS and lemma not in FUNCTION_WORDS
    )
    columns, uses = (
        {lemma: column for column, lemma in enumerate(lemmas)},
        np.zeros((len(stills), len(lemmas) + 1), np.float32),
    )
    for row, (still, used) in enumerate(zip(stills, counts, strict=True)):
        for lemma in used.keys() & columns.keys():
            uses[row, columns[lemma]] = (used[lemma] / len(still.captions)) ** POWER
    keys = Counter(key for texts in keyed for some in texts for key in some)
    noun_shares = [keys[one, False] / max(1, keys[one, False] + keys[one, True]) for one in lemmas]
    rarities = np.log(len(stills) / np.array([*(stills_with[one] for one in lemmas), MIN_STILLS]))

    owners = np.repeat(np.arange(len(stills)), [len(one.pictures) for one in stills])
    vectors, usual = np.array([one.vector for still in stills for one in still.pictures]), uses.mean(axis=0)
    mean = vectors.mean(axis=0)
    basis = randomized_svd(vectors - mean, DIMENSIONS, random_state=0)[2]
    examples, targets = normalize((vectors - mean) @ basis.T), uses[owners] - usual
    kernel, folds = np.exp(SHARPNESS * (examples @ examples.T - 1)), np.array([one.fold for one in stills])[owners]
    empty = np.zeros(0)
    shared = WordModel(
        lemmas,
        usual,
        np.append(noun_shares, 0.5),
        rarities,
        mean,
        basis,
        np.array(SHARPNESS, np.float32),
        empty,
        empty,
        empty,
    )

    def solved(rows: np.ndarray) -> WordModel:
        likeness = kernel[np.ix_(rows, rows)]
        duals = scipy.linalg.solve(
            likeness + RIDGE * np.eye(len(rows), dtype=np.float32), targets[rows], assume_a="pos"
        )
        # The factors are those of what it predicts, which leaves out the noise in the captions.
        directions = randomized_svd(targets[rows] - RIDGE * duals, FACTORS, n_iter=2, random_state=0)[2]
        return replace(shared, examples=examples[rows], loadings=directions @ duals.T, directions=directions.T.copy())

    return {fold: solved(np.flatnonzero(folds != fold)) for fold in (*range(FOLDS), None)}
