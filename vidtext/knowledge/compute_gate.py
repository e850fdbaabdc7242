"""When more encoding is worth its time. scripts/fit_effort fits it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = "effort.npz"


class ComputeGate(NamedTuple):
    least_novelty: float  # of a further frame's colours, for it to be encoded
    motion: np.ndarray  # a picture's dot product with all but the last, plus the last: above 0 if motion matters

    @classmethod
    def load(cls, path: Path) -> "ComputeGate":
        with np.load(path) as arrays:
            return cls(float(arrays["least_novelty"]), arrays["motion"])

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, least_novelty=self.least_novelty, motion=self.motion.astype(np.float32))

    def needs_motion(self, picture: np.ndarray) -> bool:
        return bool((picture * self.motion[:-1]).sum() + self.motion[-1] > 0)
