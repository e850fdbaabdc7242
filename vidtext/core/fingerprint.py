"""A video as tiny grey pictures, four a second, by which its copies are known."""

from typing import NamedTuple

import numpy as np

SIDE = 16
_ROW = np.dtype([("seconds", "<f4"), ("picture", "u1", SIDE * SIDE)])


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
