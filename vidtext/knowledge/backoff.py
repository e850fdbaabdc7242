"""A back-off n-gram model over integer tokens, held in sorted arrays and scored many rows at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

TOKEN_BITS = 21  # three tokens fit in an int64


class Level(NamedTuple):
    """The n-grams of one length. Logarithms are natural."""

    keys: np.ndarray
    log_probabilities: np.ndarray
    context_keys: np.ndarray
    log_backoffs: np.ndarray


def pack(tokens: np.ndarray) -> np.ndarray:
    """One key for each row of tokens."""
    return tokens.astype(np.int64) @ (1 << TOKEN_BITS * np.arange(tokens.shape[-1], dtype=np.int64)[::-1])


def unpack(keys: np.ndarray, length: int) -> np.ndarray:
    return keys[:, None] >> TOKEN_BITS * np.arange(length)[::-1] & (1 << TOKEN_BITS) - 1


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, default: np.ndarray | float) -> np.ndarray:
    if not len(keys):
        return np.broadcast_to(default, wanted.shape)
    positions = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[positions] == wanted, values[positions], default)


@dataclass(frozen=True)
class BackoffModel:
    levels: list[Level]  # the first has every token of the vocabulary

    def log_probability(self, tokens: np.ndarray) -> np.ndarray:
        """log P(last token | those before it), along the last axis."""
        score = self.levels[0].log_probabilities[tokens[..., -1]]
        for length, level in enumerate(self.levels[1 : tokens.shape[-1]], start=2):
            keys = pack(tokens[..., -length:])
            backoff = look_up(level.context_keys, level.log_backoffs, keys >> TOKEN_BITS, 0.0)
            score = look_up(level.keys, level.log_probabilities, keys, score + backoff)
        return score

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {
            f"{name}.{length}.{field}": array
            for length, level in enumerate(self.levels, start=1)
            for field, array in level._asdict().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "BackoffModel":
        lengths = [length for length in (1, 2, 3) if f"{name}.{length}.keys" in arrays]
        return cls([Level(*(arrays[f"{name}.{length}.{field}"] for field in Level._fields)) for length in lengths])
