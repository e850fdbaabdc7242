"""Gives every caption a vector in the encoder's space, at a small share of the encoder's cost.

The encoder embeds a sample. A vector for each lemma is fitted to those and to the labels', and a caption is
the sum of its lemmas. Over a group of captions, most of the error cancels.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge

from vidtext.knowledge.function_words import FUNCTION_WORDS
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.ngrams import tokenize
from vidtext.knowledge.vectors import LabelVectors
from vidtext.models.siglip import Encoder

SAMPLE = 6000
DIMENSIONS = 256
LABEL_WEIGHT, RIDGE = 0.4, 0.1  # a label is a less typical text than a caption


class LemmaVectors(NamedTuple):
    basis: np.ndarray
    vectors: np.ndarray


def bags(sentences: Sequence[Sequence[str]], lemmas: dict[str, int], lexicon: Lexicon) -> csr_array:
    """A row for each sentence, in which each of its lemmas has one over the root of its number of content words."""
    columns, starts, weights = list[int](), [0], list[float]()
    for words in sentences:
        found = sorted({lemmas[lemma] for word in words if (lemma := lexicon.lemma(word)) in lemmas})
        columns += found
        weights += [max(1, sum(word not in FUNCTION_WORDS for word in words)) ** -0.5] * len(found)
        starts.append(len(columns))
    parts = np.array(weights, np.float32), np.array(columns, np.int32), np.array(starts, np.int32)
    return csr_array(parts, shape=(len(sentences), len(lemmas)))


def fit_lemma_vectors(
    captions: Sequence[Sequence[str]], labels: LabelVectors, lemmas: dict[str, int], lexicon: Lexicon, *, progress: bool
) -> LemmaVectors:
    """The sample goes by each text's checksum, so that adding text leaves most of its cached vectors in use."""
    texts = sorted({f"{' '.join(words)}." for words in captions}, key=lambda text: (zlib.crc32(text.encode()), text))
    embedded = Encoder().embed_texts_cached(texts[:SAMPLE], progress=progress)
    rows = np.flatnonzero(np.isin(labels.kinds, ("actor", "object", "scene", "activity")))
    targets = np.vstack([embedded - embedded.mean(axis=0), LABEL_WEIGHT * (labels.vectors(rows) - labels.mean)])
    basis = np.linalg.eigh(targets.T @ targets).eigenvectors[:, ::-1][:, :DIMENSIONS].astype(np.float32)
    sample = bags([tokenize(text) for text in texts[:SAMPLE]], lemmas, lexicon)
    inputs = vstack([sample, LABEL_WEIGHT * bags([tokenize(labels.labels[row]) for row in rows], lemmas, lexicon)])
    fitted = Ridge(RIDGE, fit_intercept=False, solver="cholesky").fit(inputs.tocsr(), targets @ basis)
    return LemmaVectors(basis, fitted.coef_.T.astype(np.float32))
