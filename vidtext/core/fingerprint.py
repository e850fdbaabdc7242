"""A video as tiny grey pictures, four a second, by which its copies are known."""

from typing import NamedTuple

import numpy as np

from vidtext.core.evidence import Sampling

SIDE = 16
_ROW = np.dtype([("seconds", "<f4"), ("picture", "u1", SIDE * SIDE)])


class _FingerprintSampling(Sampling):
    """As a class of its own, it equals no detector's sampling, whatever the numbers."""


FINGERPRINT_SAMPLING = _FingerprintSampling(frames_per_second=4, short_side_pixels=112)


class Fingerprint(NamedTuple):
    seconds: np.ndarray
    pictures: np.ndarray  # a row for each

    def to_bytes(self) -> bytes:
        rows = np.zeros(len(self.seconds), _ROW)
        rows["seconds"], rows["picture"] = self
        return rows.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fingerprint":
        rows = np.frombuffer(data, _ROW, len(data) // _ROW.itemsize)
        return cls(rows["seconds"], rows["picture"])
