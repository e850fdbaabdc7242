"""The sigmoid for describing, which would otherwise import scipy for it: a fifth of the time to start."""

import numpy as np
from numpy.typing import ArrayLike


def sigmoid(log_odds: ArrayLike) -> np.ndarray:
    return np.exp(-np.logaddexp(0, np.negative(log_odds)))
