"""Takes out of an answer what the crowd says of anybody, such as "happy", and fills the gap where little is left."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.feelings.model import normalized, pruned
from vidtext.knowledge import own_or_shipped

FILE = "states.json"
NEUTRAL = ("attentive", "calm", "focused", "interested", "relaxed")
BODILY = ("drained", "exhausted", "fatigued", "hungry", "sick", "tired", "weary")  # why one acts, or what comes after
NEUTRAL_LEAD = 1.1  # times the likeliest state's probability, for the neutral one that the situation raises most
LEAST_KEPT = 0.1  # of a state's probability


class Weights(NamedTuple):
    """The default model's global numbers, from `python -m scripts.tune_feelings`."""

    motion: float  # the weight of the verbs that are seen in motion, beside that of the sentence's readings
    leak: float  # the share of the other role's states that is taken from a role's
    presence: float  # the same, for the shift that an actor's kind gives the other role
    bodily: float  # the factor of the BODILY states
    habit: float  # this many times a state's usual excess over the baseline is taken from it
    min_distance: float  # an answer nearer than this to the usual one is weak,
    min_lead: float  # unless some state has this probability
    sharpness: float  # below 1, since a viewer lists several states where the reports name the first
    gamma: float  # the share of the distribution that pruning keeps
    usual: Mapping[str, float]  # the mean of what is reported of everyday clips

    @classmethod
    def load(cls, folder: Path) -> "Weights":
        return cls(**json.loads(own_or_shipped(folder, FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self._asdict()) + "\n", encoding="utf-8")


class PriorCorrection:
    def __init__(self, states: Sequence[str], log_baseline: np.ndarray, weights: Weights) -> None:
        baseline, self._weights = normalized(np.exp(log_baseline)), weights
        self._factors, self._is_neutral = np.where(np.isin(states, BODILY), weights.bodily, 1), np.isin(states, NEUTRAL)
        usual = [weights.usual.get(state, share) for state, share in zip(states, baseline.tolist(), strict=True)]
        self._usual = normalized(self._factors * usual)
        self._excess = weights.habit * np.maximum(self._usual - baseline, 0)
        self._is_prior_correction = np.arange(len(states)) == (self._usual - baseline).argmax()

    def removed_from(self, reported: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The final probabilities along the last axis, and whether they are weak."""
        weights, reported = self._weights, normalized(reported * self._factors)
        own = normalized(np.maximum(reported - self._excess, LEAST_KEPT * reported) ** weights.sharpness)
        distance = np.maximum(reported - self._usual, 0).sum(axis=-1, keepdims=True)
        lead = own.max(axis=-1, keepdims=True)
        is_weak = (distance < weights.min_distance) & (lead < weights.min_lead) & self._is_neutral.any()
        # A neutral state then just leads. The nearer to usual, the more the others gain from the most habitual state.
        lifts = reported / self._usual * self._is_neutral + 1e-30
        moved = own * self._is_prior_correction * (2 - 2 * distance / weights.min_distance).clip(0, 1)
        weak = own - moved + moved.sum(axis=-1, keepdims=True) * normalized(lifts)
        np.put_along_axis(weak, lifts.argmax(axis=-1, keepdims=True), NEUTRAL_LEAD * lead, -1)
        return pruned(np.where(is_weak, weak, own), weights.gamma), is_weak[..., 0]
