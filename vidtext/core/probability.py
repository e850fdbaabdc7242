"""Helpers for probabilities. To import scipy for these would add a fifth to the time that describing takes to start."""

import numpy as np
from numpy.typing import ArrayLike

LIKELY, SURE = 0.5, 0.8


def sigmoid(log_odds: ArrayLike) -> np.ndarray:
    return np.exp(-np.logaddexp(0, np.negative(log_odds)))


def softmax(log_odds: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
