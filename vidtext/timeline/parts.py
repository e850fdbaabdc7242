"""Cuts the stream of frames into short parts, none of which spans a cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from vidtext.evidence import Frame, Sampling
from vidtext.video import Video, is_blank

# The default detectors ask for these two as well, so they cost nothing more.
OVERVIEW = Sampling(short_side_pixels=224)  # for thumbnails, blankness and rough cuts
CUT_WATCH = Sampling(frames_per_second=4, short_side_pixels=112)
CLIP_SECONDS = 30  # a video up to this long is taken whole, unless its timeline is asked for
PART_SECONDS = 10
MIN_PART_SECONDS = 0.7  # a flash or a fast pan is no scene
CUT_DISTANCE = 0.25

Sample = tuple[Sampling, Frame]


@dataclass
class Part:
    start_seconds: float
    end_seconds: float = 0
    frames: dict[Sampling, list[Frame]] = field(default_factory=dict)
    _in_view: bool = False

    def add(self, sampling: Sampling, frame: Frame) -> None:
        """Blank frames are left out. Those that follow an overview frame with something in it go unchecked."""
        if sampling == OVERVIEW:
            shown = self._in_view = not is_blank(frame)
        else:
            shown = self._in_view or not is_blank(frame)
        if shown:
            self.frames.setdefault(sampling, []).append(frame)


def read_parts(video: Video, samplings: Sequence[Sampling], *, timeline: bool) -> Iterator[Part]:
    watched = CUT_WATCH if timeline or CUT_WATCH in samplings else OVERVIEW
    start_seconds = video.end_seconds
    samples = video.frames([watched, OVERVIEW, *samplings])
    opening: list[Sample] = []
    if not timeline:
        for sample in samples:
            opening.append(sample)
            if sample[1].seconds > start_seconds + CLIP_SECONDS:
                break
        else:
            whole = Part(start_seconds, video.end_seconds)
            for sample in opening:
                whole.add(*sample)
            yield whole
            return
    for part in _split(_drained(opening, samples), watched, start_seconds):
        part.end_seconds = part.end_seconds or video.end_seconds
        yield part


def _drained(opening: list[Sample], rest: Iterator[Sample]) -> Iterator[Sample]:
    while opening:
        yield opening.pop(0)
    yield from rest


def _split(samples: Iterator[Sample], watched: Sampling, start_seconds: float) -> Iterator[Part]:
    """A part starts at a watched frame, so seeking there shows it. Only the video knows where the last one ends."""
    part, before, usual_change = Part(start_seconds), None, 0.0
    for sampling, frame in samples:
        if sampling == watched:
            look = _look(frame)
            change = 0.0 if before is None else _distance(before, look)
            is_cut = change > CUT_DISTANCE + usual_change / 2
            if frame.seconds - part.start_seconds >= (MIN_PART_SECONDS if is_cut else PART_SECONDS):
                part.end_seconds = frame.seconds
                yield part
                part = Part(frame.seconds)
            before, usual_change = look, 0.0 if is_cut else change
        part.add(sampling, frame)
    yield part


def _look(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """The frame's layout and its palette."""
    picture = Image.fromarray(frame.image).resize((32, 32), Image.Resampling.BOX)
    colours = np.asarray(picture).reshape(-1, 3) // 52 @ np.array([25, 5, 1])
    return np.asarray(picture.reduce(4)) / 255, np.bincount(colours, minlength=125) / len(colours)


def _distance(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> float:
    return float(np.abs(first[0] - second[0]).mean() + np.abs(first[1] - second[1]).sum() / 4)
