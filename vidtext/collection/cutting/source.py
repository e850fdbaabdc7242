"""The video that a cut or a copy is made from."""

import math
from collections.abc import Generator
from contextlib import closing
from fractions import Fraction
from typing import NamedTuple

import av

from vidtext.core.evidence import Sampling
from vidtext.video.container import MAX_SIDE_PIXELS
from vidtext.video.file import FileReader
from vidtext.video.pictures import SampledPicture

EVERY_PICTURE = Sampling(frames_per_second=10_000, short_side_pixels=MAX_SIDE_PIXELS)
TICK = Fraction(1, 120_000)  # seconds; a frame lasts a whole number of these at every common rate

Track = Generator[av.Packet, None, None]  # the packets of one stream of the MP4, in decoding order


class Clip(NamedTuple):
    path: str
    track: int | None

    def reader(self, start_seconds: float, end_seconds: float, threads: int) -> FileReader:
        return FileReader(self.path, start_seconds, end_seconds, threads, None, keep_bars=True, track=self.track)

    def first_picture(self) -> SampledPicture:
        pictures = (sampled for sampled in self.reader(0, math.inf, threads=1).sampled_pictures([EVERY_PICTURE]))
        with closing(pictures):
            return next(pictures)
