"""Cuts the stream of frames into short parts, none of which spans a boundary."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vidtext.core.evidence import CLIP_SECONDS, CUT_WATCH, OVERVIEW, PART_SECONDS, Frame, Sampling
from vidtext.core.fingerprint import Fingerprint
from vidtext.segmenting.boundaries import CUT_DISTANCE, PACE_RATIO, Gap, Look, Step, mark_boundaries
from vidtext.segmenting.samples import Sample, read_samples
from vidtext.segmenting.watch import Watch
from vidtext.video import Source, Video
from vidtext.video.change import MIN_MOVING_SHARE
from vidtext.video.skimming import GAP_SECONDS

EVERY_PICTURE = Sampling(frames_per_second=120, short_side_pixels=112)
BLINK_SECONDS = 1  # a clip this short is not called blank before each of its pictures is seen
TIMELINE_PART_SECONDS = 2.9
MIN_PART_SECONDS = {"cut": 0.7, "slight": 1.2}  # by the boundary that ends it; a fast pan is no scene
MIN_SKIMMED_PART_SECONDS = 4

Runs = Iterator[tuple[list[Step], float | None]]  # the steps of each part, and the start of the next


@dataclass
class Part:
    start_seconds: float
    end_seconds: float = 0
    frames: dict[Sampling, list[Frame]] = field(default_factory=dict)
    is_whole: bool = False  # it is all of a short clip
    follows_cut: bool = False
    movement: tuple[float, float] | None = None  # when it starts and stops
    repeats: bool = False  # nothing has moved or changed since the last part that does not repeat began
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


def read_parts(
    video: Video,
    samplings: Sequence[Sampling],
    *,
    timeline: bool,
    split: bool = False,
    skim: bool = False,
    watch: Watch | None = None,
) -> Iterator[Part]:
    """A short clip is one part, unless its `timeline` is wanted, or it is to be `split` as a long video is."""
    is_whole = not (timeline or split)
    start_seconds, samplings, watch = video.start_seconds, [CUT_WATCH, *samplings], watch or Watch()
    samples = read_samples(video, OVERVIEW, CUT_WATCH, samplings, skim=skim)
    opening: list[Sample] = []
    for sample in samples:
        opening.append(sample)
        if sample.frame.seconds > start_seconds + (CLIP_SECONDS if is_whole else BLINK_SECONDS):
            break
    else:
        is_blink = video.end_seconds <= start_seconds + BLINK_SECONDS
        if is_blink and video.can_repeat and all(sample.blank for sample in opening):
            opening = list(read_samples(video, OVERVIEW, EVERY_PICTURE, samplings))
        if is_blink or is_whole:
            whole = Part(start_seconds, video.end_seconds, is_whole=True)
            for sample in opening:
                whole.add(sample)
            deque(_watched(_runs(mark_boundaries(_steps(iter(opening), video)), PART_SECONDS), watch), 0)
            yield whole
            return
    steps = mark_boundaries(_steps(_chain_releasing(opening, samples), video))
    runs = _runs(steps, TIMELINE_PART_SECONDS if timeline else PART_SECONDS)
    for part in _parts(_joining_brief(_watched(runs, watch), video), start_seconds):
        part.end_seconds = part.end_seconds or video.end_seconds
        yield part


def read_fingerprint(source: Source, *, track: int | None = None) -> Fingerprint:
    with Video(source, track=track) as video:
        deque(read_parts(video, [], timeline=False, watch=(watch := Watch())), 0)
    return watch.fingerprint


def _chain_releasing(opening: list[Sample], rest: Iterator[Sample]) -> Iterator[Sample]:
    while opening:
        yield opening.pop(0)
    yield from rest


def _steps(samples: Iterator[Sample], video: Video) -> Iterator[Step]:
    """A part starts at a watched frame, so seeking there shows it."""
    step, early = None, list[Sample]()
    for sample in samples:
        if sample.sampling == CUT_WATCH and not sample.stand_in:
            seconds, gap = sample.frame.seconds, None
            if step:
                yield step
                if video.skim and seconds - step.seconds > GAP_SECONDS:
                    gap = Gap(video.skim.may_cut(step.seconds, seconds))
            step, early = Step(seconds, Look.of(sample.frame.image), early, gap), []
        (step.samples if step else early).append(sample)
    if step:
        yield step


def _runs(steps: Iterator[Step], usual_seconds: float) -> Runs:
    """A long run is cut only once no boundary is near."""
    run: list[Step] = []
    for step in steps:
        seconds = step.seconds - run[0].seconds if run else 0
        if step.boundary and seconds >= MIN_PART_SECONDS[step.boundary]:
            yield run, step.seconds
            run = []
        elif seconds >= usual_seconds + MIN_PART_SECONDS["slight"]:
            kept = sum(one.seconds - run[0].seconds < usual_seconds for one in run)
            yield run[:kept], [*run, step][kept].seconds
            run = run[kept:]
        run.append(step)
    yield run, None


def _watched(runs: Runs, watch: Watch) -> Runs:
    for run, end_seconds in runs:
        watch.add(run)
        yield run, end_seconds


def _joining_brief(runs: Runs, video: Video) -> Runs:
    """A skim is for the main event, which a brief part cannot be, so it goes with the next."""
    held: list[Step] = []
    for run, end_seconds in runs:
        held += run
        if not video.skim or end_seconds is None or end_seconds - held[0].seconds >= MIN_SKIMMED_PART_SECONDS:
            yield held, end_seconds
            held = []


def _parts(runs: Runs, start_seconds: float) -> Iterator[Part]:
    """Only the video knows where the last one ends."""
    still: Look | None = None  # of the part that the next may repeat
    for run, end_seconds in runs:
        part = Part(start_seconds, end_seconds or 0, follows_cut=bool(run) and run[0].boundary == "cut")
        part.movement = _movement(run, end_seconds)
        for step in run:
            for sample in step.samples:
                part.add(sample._replace(stand_in=True) if step.is_blended and sample.sampling == OVERVIEW else sample)
        if not any(sample.sampling == OVERVIEW for step in run for sample in step.samples):
            part.repeats = True  # it falls between two ticks, so it is left to the part before
        elif still is not None and all(_is_unchanged(step.look, still) for step in run):
            part.repeats = True
        else:
            still = run[0].look if run and all(step.moved_share <= MIN_MOVING_SHARE for step in run[1:]) else None
        yield part
        start_seconds = end_seconds or 0


def _movement(run: list[Step], end_seconds: float | None) -> tuple[float, float] | None:
    """Only where it is seen to start or stop, unlike that of leaves or waves."""
    least = max([MIN_MOVING_SHARE, *(step.moved_share / PACE_RATIO for step in run)])
    moving = [step.seconds for step in run if step.moved_share > least]
    is_brief = end_seconds is not None and end_seconds - run[0].seconds < TIMELINE_PART_SECONDS
    return (moving[0], moving[-1]) if moving and (is_brief or len(moving) < len(run)) else None


def _is_unchanged(look: Look, earlier: Look) -> bool:
    return look.moved_share(earlier) <= MIN_MOVING_SHARE and look.distance(earlier) < CUT_DISTANCE / 2


def _contrast(frame: Frame) -> float:
    return float(frame.image[::4, ::4].std(axis=(0, 1)).sum())
