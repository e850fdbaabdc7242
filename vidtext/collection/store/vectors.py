"""Stored rows of embeddings as arrays, without those that are damaged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

TIME_TYPE = np.dtype("<f8")
VECTOR_TYPE = np.dtype("<f2")
LENGTH_TOLERANCE = 0.01  # of a unit vector's square; rounding to 16 bits moves it by 0.001 at most


class Moments(NamedTuple):
    """The embeddings of several clips, end to end: clip `i` has `counts[i]` rows. The `damaged` have none."""

    keys: list[str]
    counts: np.ndarray
    seconds: np.ndarray
    vectors: np.ndarray
    damaged: list[str]

    @property
    def starts(self) -> np.ndarray:
        return self.counts.cumsum() - self.counts


def unpack(rows: Sequence[tuple[bytes, bytes, bytes]], width: int | None = None) -> Moments:
    """A clip is whole if it has a time for each vector, and each is a unit vector of the usual width."""
    names, times, vectors = zip(*rows, strict=True)
    keys = [name.decode(errors="surrogatepass") for name in names]
    time_bytes, vector_bytes = (np.fromiter(map(len, column), int, len(rows)) for column in (times, vectors))
    counts = time_bytes // TIME_TYPE.itemsize
    width = width or int(np.median(vector_bytes // VECTOR_TYPE.itemsize // counts.clip(1)))
    whole = (counts > 0) & (time_bytes % TIME_TYPE.itemsize == 0) & (vector_bytes > 0)
    whole &= vector_bytes == counts * width * VECTOR_TYPE.itemsize
    if whole.all():
        seconds = np.frombuffer(b"".join(times), TIME_TYPE)
        numbers = _float16_to_float32(b"".join(vectors)).reshape(len(seconds), width)
        is_valid = np.isfinite(seconds) & (abs(np.einsum("ij,ij->i", numbers, numbers) - 1) < LENGTH_TOLERANCE)
        if is_valid.all():
            return Moments(keys, counts, seconds, numbers, [])
        whole = np.logical_and.reduceat(is_valid, counts.cumsum() - counts)
    damaged = [key for key, is_whole in zip(keys, whole, strict=True) if not is_whole]
    if not whole.any():
        return Moments([], np.zeros(0, int), np.zeros(0), np.zeros((0, width), np.float32), damaged)
    rest = unpack([row for row, is_whole in zip(rows, whole, strict=True) if is_whole], width)
    return rest._replace(damaged=damaged + rest.damaged)


def _float16_to_float32(halves: bytes) -> np.ndarray:
    """Moving the bits is eight times as quick as NumPy's cast. NaN becomes huge, and so fails the length check."""
    bits = np.frombuffer(halves, "<i2").astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000
    numbers = bits.view(np.float32)
    numbers *= np.float32(2.0**112)
    return numbers
