"""Numbers the shots, and sees to it that even a brief one has a frame for each detector."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby

from vidtext.core.evidence import CUT_WATCH, OVERVIEW, Sampling
from vidtext.segmenting.steps import Sample, Step
from vidtext.video import is_blank


def number_shots(steps: Iterable[Step], samplings: Sequence[Sampling]) -> Iterator[Step]:
    """The same steps, with `shot` set on their frames.

    A quicker sampling than these has a tick in every step, and a slower one has chosen to see little.
    """
    rates = OVERVIEW.frames_per_second, CUT_WATCH.frames_per_second
    served = {one for one in samplings if rates[0] <= one.frames_per_second < rates[1]}
    for shot, numbered in groupby(_numbered(steps), key=lambda pair: pair[0]):
        unserved, held = set(served), list[Step]()
        for _, step in numbered:
            held.append(step)
            unserved -= {sample.sampling for sample in step.samples if not sample.stand_in}
            if not unserved:
                yield from (_finished(one, shot) for one in held)
                held = []
        if held and (picture := (clearest := max(held, key=lambda step: step.signature.grey.std())).picture):
            frames = {sampling: picture.frame(sampling) for sampling in unserved}
            clearest.samples += (Sample(sampling, frame, is_blank(frame)) for sampling, frame in frames.items())
        yield from (_finished(one, shot) for one in held)


def _numbered(steps: Iterable[Step]) -> Iterator[tuple[int, Step]]:
    """After an insert, the shot that it broke into goes on under its own number."""
    numbers, shot, insert = count(1), 0, 0
    for step in steps:
        if step.starts_shot:
            shot = next(numbers)
        insert = (insert or next(numbers)) if step.is_insert else 0
        yield insert or shot, step


def _finished(step: Step, shot: int) -> Step:
    step.picture = None
    if shot:
        step.samples = [one._replace(frame=replace(one.frame, shot=shot)) for one in step.samples]
    return step
