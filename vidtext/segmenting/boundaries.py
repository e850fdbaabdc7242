"""Finds where what happens may change, from small frames alone: cuts, dissolves and wipes, starts and stops."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from vidtext.segmenting.steps import Step
from vidtext.video.change import MIN_MOVING_SHARE
from vidtext.video.skimming import Gap

CUT_DISTANCE = 0.25
CUT_DISTANCES_ACROSS_GAPS = {Gap.MAY_CUT: 0.8 * CUT_DISTANCE, Gap.SAME_SHOT: 2 * CUT_DISTANCE}
JUMP_DISTANCE, JUMP_RATIO, STEADY_SHARE = 0.015, 1.4, 0.15  # a cut between two takes from one camera
LEAP_RATIO = 3
# These count steps, of which there are four a second.
FLASH_STEPS = 2  # a picture that comes back this soon was only flashed
REACH = 3  # on each side of a dissolve's middle, or of a start or stop
LOOKAHEAD = REACH + 1
PACE_RATIO = 4  # of the movement after a start to that before it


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
    """A flashed step takes the signature of the one before it, so that no boundary is found there."""
    for window, place in _windows(steps, behind=1, ahead=FLASH_STEPS):
        step, before, later = window[place], window[0].signature, window[place + 1 :]
        jump = 0 if any(one.gap for one in window[place:]) else step.signature.raw_distance(before)
        if jump > CUT_DISTANCE / 2 and any(one.signature.raw_distance(before) < jump / 2 for one in later):
            step.is_insert, step.signature = step.signature.distance(before) > CUT_DISTANCE, before
        yield step


def _measured(steps: Iterable[Step]) -> Iterator[Step]:
    for window, place in _windows(steps, behind=2 * REACH, ahead=0):
        step, before = window[place], window[max(0, place - 1)]
        step.distance = step.signature.distance(before.signature)
        step.moved_share = step.signature.moved_share(before.signature)
        step.drift = math.nan if any(one.gap for one in window[1:]) else step.signature.distance(window[0].signature)
        margin = 0 if before.boundary or before.gap else before.distance / 2
        if step.distance > (CUT_DISTANCES_ACROSS_GAPS[step.gap] if step.gap else CUT_DISTANCE + margin):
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
