"""How well a text fits each moment: by its frame, by the rest of a short clip, and by what moves.

benchmarks.quality.search prints what each number gains, on videos that did not choose it.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vidtext.collection.store.vectors import Moments
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights
from vidtext.knowledge.vectors import MOTION_FILE, LabelVectors
from vidtext.models.siglip import Encoder
from vidtext.models.xclip import VideoEncoder

# This logit best separates the queries whose subject is in some clip from the others, so it gets a score of 0.5.
# The spread changes no order or verdict; it only keeps the scores away from 0 and 1.
GOOD_MATCH_LOGIT = -7.0
LOGIT_SPREAD = 2.0
# A detailed query comes closer to pictures, right or wrong, than a bare noun does. So its cosines are lowered
# by this share of its distance from a text that says nothing. The order of its hits stays the same.
VAGUE_TEXT = "a photo."
DETAIL_DISCOUNT = 0.075
SHORT_CLIP_SECONDS = 30.0  # a clip up to this long is described by one sentence


class Weights(NamedTuple):
    context: float = 0.4  # the share of a short clip's mean frame in each moment's score
    motion: float = 0.15  # of the video model's cosine
    centring: float = 0.4  # some frames match every text, and lose this share of their score for the mean one
    # A span takes in the neighbours that score within a margin of its best moment. The margin is the larger of
    # `span_margin` and `span_share` of that moment's lead over the video's median.
    span_margin: float = 0.025
    span_share: float = 0.7


class Encoders:
    def __init__(self) -> None:
        self.pictures, self.motion = Encoder(threads=1), VideoEncoder(threads=1)
        # Scores are taken about each model's mean text, and its mean picture or window of movement.
        read = Knowledge().read
        self.mean_picture, self.mean_window = read(FittedWeights.load_means)
        self.mean_text = read(LabelVectors.load_mean)
        self.mean_motion_text = read(lambda folder: LabelVectors.load_mean(folder, MOTION_FILE))


class Query:
    def __init__(self, text: str, encoders: Encoders, weights: Weights = Weights()) -> None:  # noqa: B008 (frozen)
        self._text, self._encoders, self.weights = text, encoders, weights

    @cached_property
    def _picture(self) -> tuple[np.ndarray, float]:
        query, vague = self._encoders.pictures.embed_texts([self._text, VAGUE_TEXT])
        return query, DETAIL_DISCOUNT * (1 - float(query @ vague))

    @cached_property
    def _motion(self) -> np.ndarray:
        return self._encoders.motion.embed_texts([self._text])[0] - self._encoders.mean_motion_text

    def of_pictures(self, moments: Moments) -> np.ndarray:
        (query, discount), starts = self._picture, moments.starts
        usual = self.weights.centring * self._encoders.mean_text
        cosines = np.einsum("ij,j->i", moments.vectors, query - usual) + usual @ self._encoders.mean_picture
        spread = np.maximum.reduceat(moments.seconds, starts) - np.minimum.reduceat(moments.seconds, starts)
        shares = np.repeat(self.weights.context * (spread <= SHORT_CLIP_SECONDS), moments.counts)
        means = np.repeat(np.add.reduceat(cosines, starts) / moments.counts, moments.counts)
        return cosines + shares * (means - cosines) - discount

    def of_motions(self, vectors: np.ndarray) -> np.ndarray:
        """To be added to the scores of the same scene's pictures."""
        usual = self._encoders.mean_window @ self._motion
        return self.weights.motion * (np.einsum("ij,j->i", vectors, self._motion) - usual)


def as_score(cosine: float) -> float:
    return 1 / (1 + math.exp((GOOD_MATCH_LOGIT - float(Encoder.logits(np.array(cosine)))) / LOGIT_SPREAD))
