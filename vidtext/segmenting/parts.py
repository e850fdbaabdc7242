"""Cuts the stream of frames into short parts, none of which spans a cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from vidtext.core.evidence import CUT_WATCH, OVERVIEW, Frame, Sampling
from vidtext.segmenting.samples import Sample, read_samples
from vidtext.video import Video

EVERY_PICTURE = Sampling(frames_per_second=120, short_side_pixels=112)
BLINK_SECONDS = 1  # a clip this short is not called blank before each of its pictures is seen
CLIP_SECONDS = 30  # a video up to this long is taken whole, unless its timeline is asked for
PART_SECONDS = 10
MIN_PART_SECONDS = 0.7  # a flash or a fast pan is no scene
CUT_DISTANCE = 0.25


@dataclass
class Part:
    start_seconds: float
    end_seconds: float = 0
    frames: dict[Sampling, list[Frame]] = field(default_factory=dict)
    _only_stand_in: set[Sampling] = field(default_factory=set)

    @property
    def visible_frames(self) -> dict[Sampling, list[Frame]]:
        """None at all, if the part is blank."""
        return self.frames if OVERVIEW in self.frames else {}

    def add(self, sample: Sample) -> None:
        """Blank frames are left out. A sampling with no other gets its clearest stand-in."""
        sampling, frame, blank, stand_in = sample
        if blank or (stand_in and sampling in self.frames and sampling not in self._only_stand_in):
            return
        if stand_in:
            self.frames[sampling] = [max([*self.frames.get(sampling, []), frame], key=_contrast)]
            self._only_stand_in.add(sampling)
        elif sampling in self._only_stand_in:
            self.frames[sampling] = [frame]
            self._only_stand_in.remove(sampling)
        else:
            self.frames.setdefault(sampling, []).append(frame)


def read_parts(video: Video, samplings: Sequence[Sampling], *, timeline: bool) -> Iterator[Part]:
    watched = CUT_WATCH if timeline or CUT_WATCH in samplings else OVERVIEW
    start_seconds, samplings = video.end_seconds, [watched, *samplings]
    samples = read_samples(video, OVERVIEW, CUT_WATCH, samplings)
    opening: list[Sample] = []
    for sample in samples:
        opening.append(sample)
        if sample.frame.seconds > start_seconds + (BLINK_SECONDS if timeline else CLIP_SECONDS):
            break
    else:
        is_blink = video.end_seconds <= start_seconds + BLINK_SECONDS
        if is_blink and video.can_repeat and all(sample.blank for sample in opening):
            opening = list(read_samples(video, OVERVIEW, EVERY_PICTURE, samplings))
        if is_blink or not timeline:
            whole = Part(start_seconds, video.end_seconds)
            for sample in opening:
                whole.add(sample)
            yield whole
            return
    for part in _split(_chain_releasing(opening, samples), watched, start_seconds):
        part.end_seconds = part.end_seconds or video.end_seconds
        yield part


def _chain_releasing(opening: list[Sample], rest: Iterator[Sample]) -> Iterator[Sample]:
    while opening:
        yield opening.pop(0)
    yield from rest


def _split(samples: Iterator[Sample], watched: Sampling, start_seconds: float) -> Iterator[Part]:
    """A part starts at a watched frame, so seeking there shows it. Only the video knows where the last one ends."""
    part, before, usual_change = Part(start_seconds), None, 0.0
    for sample in samples:
        frame = sample.frame
        if sample.sampling == watched and not sample.stand_in:
            signature = _signature(frame)
            change = 0.0 if before is None else _distance(before, signature)
            is_cut = change > CUT_DISTANCE + usual_change / 2
            if frame.seconds - part.start_seconds >= (MIN_PART_SECONDS if is_cut else PART_SECONDS):
                part.end_seconds = frame.seconds
                yield part
                part = Part(frame.seconds)
            before, usual_change = signature, 0.0 if is_cut else change
        part.add(sample)
    yield part


def _contrast(frame: Frame) -> float:
    return float(frame.image[::4, ::4].std(axis=(0, 1)).sum())


def _signature(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """The frame's layout and its palette."""
    picture = Image.fromarray(frame.image).resize((32, 32), Image.Resampling.BOX)
    colours = np.asarray(picture).reshape(-1, 3) // 52 @ np.array([25, 5, 1])
    return np.asarray(picture.reduce(4)) / 255, np.bincount(colours, minlength=125) / len(colours)


def _distance(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> float:
    return float(np.abs(first[0] - second[0]).mean() + np.abs(first[1] - second[1]).sum() / 4)
