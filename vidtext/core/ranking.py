"""Picks the best few of many scores without sorting them all."""

import numpy as np


def largest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the largest, largest first. Ties go to the earlier place."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:count]]
