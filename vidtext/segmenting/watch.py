"""What is learnt of a whole video from its small frames: its cuts, how much moves, and a fingerprint."""

from collections.abc import Sequence

import cv2
import numpy as np

from vidtext.core.fingerprint import SIDE, Fingerprint
from vidtext.segmenting.boundaries import Step


class Watch:
    def __init__(self) -> None:
        self.cuts = self.runs = 0
        self._moved_shares: list[float] = []
        self._seconds: list[float] = []
        self._pictures = bytearray()

    def add(self, run: Sequence[Step]) -> None:
        """The steps of one part."""
        self.cuts += bool(self.runs and run and (run[0].boundary == "cut" or run[0].is_blended))
        self.runs += 1
        for step in run:
            if self._seconds and step.boundary != "cut" and not step.gap:
                self._moved_shares.append(step.moved_share)
            self._seconds.append(step.seconds)
            self._pictures += cv2.resize(step.look.grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype("u1").data

    @property
    def motion(self) -> float:
        return float(np.mean(self._moved_shares)) if self._moved_shares else 0.0

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(np.array(self._seconds), np.frombuffer(bytes(self._pictures), "u1").reshape(-1, SIDE * SIDE))
