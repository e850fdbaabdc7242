"""What is learnt of a whole video from its small frames: its cuts, how much moves, and a fingerprint."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from vidtext.core.fingerprint import FINGERPRINT_SAMPLING, SIDE, Fingerprint
from vidtext.segmenting.steps import Step
from vidtext.video import Source, Video
from vidtext.video.change import small_grey
from vidtext.video.pictures import SampledPicture


class VideoStats:
    """Only the fingerprint grows with the video's length, and it is made only if its sampling is asked for."""

    def __init__(self) -> None:
        self.cuts = self._steps = self._compared_steps = 0
        self._moved_total = 0.0
        self._seconds, self._pictures = list[float](), bytearray()

    def add(self, steps: Sequence[Step]) -> None:
        """The steps of one part."""
        self.cuts += bool(self._steps and steps[0].starts_shot)
        for step in steps:
            if self._steps and step.boundary != "cut" and not step.gap:
                self._moved_total += step.moved_share
                self._compared_steps += 1
            self._steps += 1

    def taking_fingerprint(self, pictures: Iterable[SampledPicture]) -> Iterator[SampledPicture]:
        """Passes the pictures on just as they would be if no fingerprint were wanted."""
        for picture in pictures:
            if FINGERPRINT_SAMPLING in picture.wanted_by:
                grey = small_grey(picture.frame(FINGERPRINT_SAMPLING).image)
                self._pictures += cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.uint8).data
                self._seconds.append(picture.seconds)
            if others := [one for one in picture.wanted_by if one != FINGERPRINT_SAMPLING]:
                yield picture._replace(wanted_by=others)

    @property
    def motion(self) -> float:
        return self._moved_total / max(1, self._compared_steps)

    @property
    def fingerprint(self) -> Fingerprint:
        pictures = np.frombuffer(bytes(self._pictures), np.uint8).reshape(-1, SIDE * SIDE)
        return Fingerprint(np.array(self._seconds), pictures)


def read_fingerprint(source: Source, *, track: int | None = None) -> Fingerprint:
    with Video(source, track=track) as video:
        list((stats := VideoStats()).taking_fingerprint(video.sampled_pictures([FINGERPRINT_SAMPLING])))
    return stats.fingerprint
