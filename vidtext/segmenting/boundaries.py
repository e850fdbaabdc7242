"""Finds where what happens may change, from small frames alone: cuts, dissolves and wipes, starts and stops."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from vidtext.segmenting.samples import Sample
from vidtext.video.change import MIN_MOVING_SHARE, changed_pixels, small_grey

CUT_DISTANCE = 0.25
JUMP_DISTANCE, JUMP_RATIO, STEADY_SHARE = 0.015, 1.4, 0.15  # a cut between two takes from one camera
LEAP_RATIO = 3
# These count steps, of which there are four a second.
FLASH_STEPS = 2  # a picture that comes back this soon was only flashed
REACH = 3  # on each side of a dissolve's middle, or of a start or stop
LOOKAHEAD = REACH + 1
PACE_RATIO = 4  # of the movement after a start to that before it


class Look(NamedTuple):
    layout: np.ndarray
    palette: np.ndarray
    grey: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray) -> "Look":
        picture = Image.fromarray(image).resize((32, 32), Image.Resampling.BOX)
        colours = np.asarray(picture).reshape(-1, 3) // 52 @ np.array([25, 5, 1])
        palette = np.bincount(colours, minlength=125) / len(colours)
        return cls(np.asarray(picture.reduce(4)) / 255, palette, small_grey(image))

    def distance(self, other: "Look") -> float:
        return float(np.abs(self.layout - other.layout).mean() + np.abs(self.palette - other.palette).sum() / 4)

    def moved_share(self, other: "Look") -> float:
        return float(changed_pixels(self.grey, other.grey).mean())


class Gap(NamedTuple):
    """Pictures that were skimmed over."""

    may_cut: bool  # as their packets suggest

    @property
    def cut_distance(self) -> float:
        return CUT_DISTANCE * (0.8 if self.may_cut else 2)


@dataclass
class Step:
    """A watched frame, with every sample from it up to the next. The measures are against the step before."""

    seconds: float
    look: Look
    samples: list[Sample] = field(default_factory=list)
    gap: Gap | None = None  # before it
    distance: float = 0.0
    moved_share: float = 0.0
    drift: float = 0.0  # the distance from the step twice REACH before
    is_blended: bool = False  # it is in the middle of a dissolve or a wipe
    boundary: Literal["cut", "slight"] | None = None


def mark_boundaries(steps: Iterable[Step]) -> Iterator[Step]:
    """The same steps, each about a second late, with their measures and boundaries filled in."""
    for window, place in _windows(_measured(_without_flashes(steps)), behind=LOOKAHEAD, ahead=LOOKAHEAD):
        near = window[max(0, place - REACH) : place + REACH + 1]
        if _is_lone_leap(window, place):
            window[place].boundary = "cut"
        is_continuous = LOOKAHEAD <= place < len(window) - LOOKAHEAD and not any(step.gap for step in window)
        if is_continuous and not any(step.boundary == "cut" for step in near):
            if _is_dissolve(window, place):
                window[place].boundary = "slight"
                for step in window[place : place + REACH - 1]:
                    step.is_blended = True
            elif _is_jump(window, place) or _is_start_or_stop(window, place):
                window[place].boundary = "slight"
        yield window[place]


def _without_flashes(steps: Iterable[Step]) -> Iterator[Step]:
    """A flashed step takes the look of the one before it."""
    for window, place in _windows(steps, behind=1, ahead=FLASH_STEPS):
        step, before = window[place], window[0].look
        jump = 0 if any(one.gap for one in window[place:]) else step.look.distance(before)
        if jump > CUT_DISTANCE / 2 and any(later.look.distance(before) < jump / 2 for later in window[place + 1 :]):
            step.look = before
        yield step


def _measured(steps: Iterable[Step]) -> Iterator[Step]:
    for window, place in _windows(steps, behind=2 * REACH, ahead=0):
        step, before = window[place], window[max(0, place - 1)]
        step.distance, step.moved_share = step.look.distance(before.look), step.look.moved_share(before.look)
        step.drift = 0 if any(one.gap for one in window[1:]) else step.look.distance(window[0].look)
        margin = 0 if before.boundary or before.gap else before.distance / 2
        if step.distance > (step.gap.cut_distance if step.gap else CUT_DISTANCE + margin):
            step.boundary = "cut"
        yield step


def _is_dissolve(window: Sequence[Step], place: int) -> bool:
    """Whether the picture drifts far, and more about this step than about those beside it."""
    before, here, after = (window[at + REACH].drift for at in (place - 1, place, place + 1))
    return before <= here > after and here > CUT_DISTANCE + window[place - REACH].drift / 2


def _is_lone_leap(window: Sequence[Step], place: int) -> bool:
    """Two shots of one scene are not far apart, but much further than the steps on either side."""
    steps = window[max(0, place - 1) : place + 2]
    if len(steps) < 3 or any(step.gap for step in steps):
        return False
    return steps[1].distance > max(CUT_DISTANCE / 2, LEAP_RATIO * max(steps[0].distance, steps[2].distance))


def _is_jump(window: Sequence[Step], place: int) -> bool:
    before, step, after = window[place - 1 : place + 2]
    is_steady = max(before.moved_share, after.moved_share) < STEADY_SHARE
    return is_steady and step.distance > JUMP_DISTANCE + JUMP_RATIO * max(before.distance, after.distance)


def _is_start_or_stop(window: Sequence[Step], place: int) -> bool:
    before, here, after = (_pace_change(window, at) for at in (place - 1, place, place + 1))
    return before <= here > after and here > math.log(PACE_RATIO)


def _pace_change(window: Sequence[Step], place: int) -> float:
    before, after = (
        sum(step.moved_share for step in side) / REACH + MIN_MOVING_SHARE / 2
        for side in (window[place - REACH : place], window[place : place + REACH])
    )
    return abs(math.log(after / before))


def _windows(steps: Iterable[Step], *, behind: int, ahead: int) -> Iterator[tuple[list[Step], int]]:
    """For each step: those around it, and its own place among them."""
    passed: deque[Step] = deque(maxlen=behind)
    coming: deque[Step] = deque()
    for step in chain(steps, [None] * ahead):
        if step:
            coming.append(step)
        if coming and (step is None or len(coming) > ahead):
            yield [*passed, *coming], len(passed)
            passed.append(coming.popleft())
