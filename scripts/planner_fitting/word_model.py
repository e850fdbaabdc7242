"""Fits, for each word, a ridge regression from a clip's picture to how many of its captions use the word."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from vidtext.evaluation.captions import plain
from vidtext.knowledge.fitted import WordModel
from vidtext.knowledge.lexicon import Lexicon

from .clips import Clip
from .detection import centred_pictures

MIN_CLIPS = 3
POWER = 0.3  # of a share, since that anybody uses a word tells more than how many do


def fit(clips: Sequence[Clip], mean_picture: np.ndarray, lexicon: Lexicon) -> WordModel:
    captioned = [clip for clip in clips if clip.captions]
    counts = [
        Counter(lemma for text in clip.captions for lemma in set(map(lexicon.lemma, plain(text).split())))
        for clip in captioned
    ]
    clips_with = Counter(lemma for used in counts for lemma in used)
    lemmas = sorted(lemma for lemma, count in clips_with.items() if count >= MIN_CLIPS)
    shares = np.array([[used[lemma] for lemma in lemmas] for used in counts]) / [[len(c.captions)] for c in captioned]
    pictures, truth = normalize(centred_pictures(captioned, mean_picture)), shares**POWER
    fitted = Ridge(fit_intercept=False).fit(pictures, truth - truth.mean(axis=0))
    return WordModel(lemmas, truth.mean(axis=0), fitted.coef_.astype(np.float32))
