"""Scores hundreds of sentences for each clip as vidtext.evaluation.captions does, in a hundredth of the time."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from nltk.stem import PorterStemmer

from vidtext.evaluation.captions import plain
from vidtext.knowledge.captions import LONGEST_NGRAM, ngrams_of

LENGTH_DEVIATION = 6  # CIDEr-D's penalty for a difference in words

stem = cache(PorterStemmer().stem)


class References:
    """The captions of one collection's clips, which together set each n-gram's weight."""

    def __init__(self, captions: Sequence[Sequence[str]]) -> None:
        self._captions = [[plain(text).split() for text in texts] for texts in captions]
        self._clips_with = Counter(
            ngram for texts in self._captions for ngram in {one for words in texts for one in ngrams_of(words)}
        )

    def cider(self, clip: int, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        texts = self._captions[clip]
        theirs = defaultdict(lambda: np.zeros((2, len(texts))))
        for number, words in enumerate(texts):
            for ngram, (weight, norm) in self._vector(words).items():
                theirs[ngram][:, number] = weight, weight / norm
        lengths, scores = np.array(list(map(len, texts))), []
        for words in sentences:
            shared = ((theirs[ngram], *ours) for ngram, ours in self._vector(words).items() if ngram in theirs)
            overlap = sum(np.minimum(weight, other[0]) * other[1] / norm for other, weight, norm in shared)
            scores.append(np.mean(overlap * np.exp(-((lengths - len(words)) ** 2) / (2 * LENGTH_DEVIATION**2))))
        return 1000 / LONGEST_NGRAM * np.array(scores)

    def mean_weights(self, clip: int, ngrams: Sequence[str]) -> np.ndarray:
        """Each n-gram's part of a caption's unit vector, on average over the clip's captions."""
        totals: Counter[str] = Counter()
        for words in self._captions[clip]:
            totals.update({ngram: weight / norm for (_, ngram), (weight, norm) in self._vector(words).items()})
        return np.array([totals[ngram] for ngram in ngrams]) / len(self._captions[clip])

    def _vector(self, words: Sequence[str]) -> dict[tuple[int, str], tuple[float, float]]:
        """Each n-gram's weight, and the norm of all of its length."""
        weights, squares = {}, [1e-12] * (LONGEST_NGRAM + 1)
        for ngram, count in Counter(ngrams_of(words)).items():
            weights[ngram] = count * math.log(len(self._captions) / max(1, self._clips_with[ngram]))
            squares[ngram[0]] += weights[ngram] ** 2
        return {ngram: (weight, squares[ngram[0]] ** 0.5) for ngram, weight in weights.items()}


def stems_by_caption(captions: Sequence[str]) -> list[set[str]]:
    return [set(map(stem, plain(text).split())) for text in captions]


def share_using(text: str, stems: Sequence[set[str]]) -> float:
    """The share of captions that have every word of a text, in any form."""
    wanted = set(map(stem, plain(text).split()))
    return sum(wanted <= used for used in stems) / len(stems)
