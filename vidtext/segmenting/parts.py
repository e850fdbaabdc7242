"""Cuts the stream of frames into short parts, none of which spans a boundary."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from vidtext.core.evidence import CLIP_SECONDS, CUT_WATCH, OVERVIEW, PART_SECONDS, Frame, Sampling
from vidtext.segmenting.boundaries import CUT_DISTANCE, PACE_RATIO, mark_boundaries
from vidtext.segmenting.shots import number_shots
from vidtext.segmenting.signatures import FrameSignature
from vidtext.segmenting.stats import VideoStats
from vidtext.segmenting.steps import Sample, Step, group_into_steps
from vidtext.video import Video
from vidtext.video.change import MIN_MOVING_SHARE
from vidtext.video.skimming import Skim

EVERY_PICTURE = Sampling(frames_per_second=120, short_side_pixels=112)
BLINK_SECONDS = 1  # a clip this short is not called blank before each of its pictures is seen
TIMELINE_PART_SECONDS = 2.9
MIN_PART_SECONDS = {"cut": 0.7, "slight": 1.2}  # by the boundary that ends it; a fast pan is no scene


@dataclass
class Part:
    """A stretch of video that the detectors are shown at once."""

    start_seconds: float
    end_seconds: float
    frames: dict[Sampling, list[Frame]]  # none at all, if the part is blank
    follows_cut: bool = False
    movement: tuple[float, float] | None = None  # when it starts and stops
    repeats: bool = False  # it shows nothing that the last part which does not repeat did not show
    pieces: list["Part"] = field(default_factory=list)  # of a whole short clip: the parts that it would be cut into


class _Stretch(NamedTuple):
    """The steps of one part."""

    steps: list[Step]
    start_seconds: float
    end_seconds: float


def split_into_parts(
    video: Video, samplings: Sequence[Sampling], stats: VideoStats, *, timeline: bool, skim: Skim | None = None
) -> Iterator[Part]:
    """Each part as soon as its end is known. A short clip is one part, unless its `timeline` is wanted."""
    samplings = [*samplings, CUT_WATCH, OVERVIEW]
    steps = number_shots(mark_boundaries(_read_steps(video, samplings, stats, skim)), samplings)
    stretches = _stretches(steps, video, stats, TIMELINE_PART_SECONDS if timeline else PART_SECONDS)
    opening: deque[_Stretch] = deque()
    for stretch in () if timeline else stretches:
        opening.append(stretch)
        if stretch.steps[-1].seconds > video.start_seconds + CLIP_SECONDS:
            break
    else:
        if opening:
            frames = _frames(sample for stretch in opening for step in stretch.steps for sample in step.samples)
            pieces = list(_parts(opening)) if len(opening) > 1 else []
            yield Part(video.start_seconds, video.end_seconds, frames if OVERVIEW in frames else {}, pieces=pieces)
            return
    yield from _parts(chain((opening.popleft() for _ in range(len(opening))), stretches))


def _read_steps(video: Video, samplings: Sequence[Sampling], stats: VideoStats, skim: Skim | None) -> Iterator[Step]:
    """A clip of a blink that seems blank may show something between its steps, so all its pictures are tried."""
    steps, opening = group_into_steps(stats.taking_fingerprint(video.sampled_pictures(samplings, skim))), deque[Step]()
    for step in steps:
        opening.append(step)
        if step.seconds > video.start_seconds + BLINK_SECONDS or not all(one.blank for one in step.samples):
            break
    else:
        if video.can_repeat and video.end_seconds <= video.start_seconds + BLINK_SECONDS:
            return group_into_steps(video.sampled_pictures([*samplings, EVERY_PICTURE]), EVERY_PICTURE)
    return chain(opening, steps)


def _stretches(steps: Iterator[Step], video: Video, stats: VideoStats, usual_seconds: float) -> Iterator[_Stretch]:
    """A stretch ends at a boundary or, once it is clear that none is near, after the usual time."""
    held, start_seconds = list[Step](), video.start_seconds
    for step in steps:
        seconds, count = step.seconds - held[0].seconds if held else 0, 0
        if step.boundary and seconds >= MIN_PART_SECONDS[step.boundary]:
            count = len(held)
        elif seconds >= usual_seconds + MIN_PART_SECONDS["slight"]:
            count = sum(one.seconds - held[0].seconds < usual_seconds for one in held)
        held.append(step)
        if count:
            stats.add(held[:count])
            yield _Stretch(held[:count], start_seconds, held[count].seconds)
            held, start_seconds = held[count:], held[count].seconds
    stats.add(held)
    yield _Stretch(held, start_seconds, video.end_seconds)


def _parts(stretches: Iterable[_Stretch]) -> Iterator[Part]:
    still: FrameSignature | None = None  # of the part that the next may repeat
    for steps, start_seconds, end_seconds in stretches:
        frames = _frames(
            sample._replace(stand_in=True) if step.is_blended and sample.sampling == OVERVIEW else sample
            for step in steps
            for sample in step.samples
        )
        # Every shot has an overview frame, so a part that has none goes on with the shot before it.
        is_between_ticks = not any(sample.sampling == OVERVIEW for step in steps for sample in step.samples)
        repeats = is_between_ticks or (still is not None and all(_is_unchanged(step, still) for step in steps))
        if not repeats:
            still = steps[0].signature if all(step.moved_share <= MIN_MOVING_SHARE for step in steps[1:]) else None
        frames = frames if OVERVIEW in frames or is_between_ticks else {}
        movement = _movement(steps, end_seconds)
        yield Part(start_seconds, end_seconds, frames, steps[0].boundary == "cut", movement, repeats)


def _frames(samples: Iterable[Sample]) -> dict[Sampling, list[Frame]]:
    """Blank frames are left out. A sampling that is left with none gets its clearest stand-in."""
    on_time: dict[Sampling, list[Frame]] = {}
    stand_ins: dict[Sampling, list[Frame]] = {}
    for sampling, frame, blank, stand_in in samples:
        if not blank:
            (stand_ins if stand_in else on_time).setdefault(sampling, []).append(frame)
    return {one: [max(frames, key=_contrast)] for one, frames in stand_ins.items() if one not in on_time} | on_time


def _movement(steps: list[Step], end_seconds: float) -> tuple[float, float] | None:
    """When movement starts and stops. None if it never does, like that of leaves or waves."""
    least = max([MIN_MOVING_SHARE, *(step.moved_share / PACE_RATIO for step in steps)])
    moving = [step.seconds for step in steps if step.moved_share > least]
    is_brief = end_seconds - steps[0].seconds < TIMELINE_PART_SECONDS
    return (moving[0], moving[-1]) if moving and (is_brief or len(moving) < len(steps)) else None


def _is_unchanged(step: Step, earlier: FrameSignature) -> bool:
    is_near = step.signature.raw_distance(earlier) < CUT_DISTANCE / 2
    return is_near and step.signature.moved_share(earlier) <= MIN_MOVING_SHARE and not step.is_insert


def _contrast(frame: Frame) -> float:
    return float(frame.image[::4, ::4].std(axis=(0, 1)).sum())
