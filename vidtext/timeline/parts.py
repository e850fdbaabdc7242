"""Cuts the stream of frames into short parts, none of which spans a cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from vidtext.evidence import Frame, Sampling
from vidtext.video import Video, is_blank

OVERVIEW = Sampling(short_side_pixels=224, tolerance_seconds=0.5)  # for thumbnails, and rough cuts
CUT_WATCH = Sampling(frames_per_second=4, short_side_pixels=48, tolerance_seconds=0.12)
CLIP_SECONDS = 30  # a video up to this long is taken whole, unless its timeline is asked for
PART_SECONDS = 10
MIN_PART_SECONDS = 0.7  # a flash or a fast pan is no scene
CUT_DISTANCE = 0.3

Sample = tuple[Sampling, Frame]


@dataclass
class Part:
    start_seconds: float
    end_seconds: float
    frames: dict[Sampling, list[Frame]] = field(default_factory=dict)  # blank ones are left out

    def add(self, sampling: Sampling, frame: Frame) -> None:
        if sampling != CUT_WATCH and not is_blank(frame):
            self.frames.setdefault(sampling, []).append(frame)


def read_parts(video: Video, samplings: Sequence[Sampling], *, timeline: bool) -> Iterator[Part]:
    watched = CUT_WATCH if timeline else OVERVIEW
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
    """The last part's end is left at 0: only the video knows it."""
    part = Part(start_seconds, 0)
    undecided: list[Sample] = []  # since the last watched frame: a cut may yet turn out to lie before them
    before, usual_change = None, 0.0
    for sampling, frame in samples:
        undecided.append((sampling, frame))
        if sampling != watched:
            continue
        look = _look(frame)
        change = 0.0 if before is None else _distance(before, look)
        is_cut = change > CUT_DISTANCE + usual_change / 2
        length = frame.seconds - part.start_seconds
        if length >= (MIN_PART_SECONDS if is_cut else PART_SECONDS):
            part.end_seconds = frame.seconds  # so that seeking to an event's start shows that event
            # A frame from between the two watched ones may be of either scene.
            undecided = [sample for sample in undecided if not is_cut or sample[1].seconds >= frame.seconds]
            yield part
            part = Part(part.end_seconds, 0)
        for sample in undecided:
            part.add(*sample)
        undecided.clear()
        before, usual_change = look, 0.0 if is_cut else change
    for sample in undecided:
        part.add(*sample)
    yield part


def _look(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """The frame's layout and its palette."""
    picture = Image.fromarray(frame.image).resize((32, 32), Image.Resampling.BOX)
    colours = np.asarray(picture).reshape(-1, 3) // 52 @ np.array([25, 5, 1])
    return np.asarray(picture.reduce(4)) / 255, np.bincount(colours, minlength=125) / len(colours)


def _distance(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> float:
    return float(np.abs(first[0] - second[0]).mean() + np.abs(first[1] - second[1]).sum() / 4)
