"""Sorts out blank frames, and finds others to stand in for them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vidtext.core.evidence import Frame, Sampling
from vidtext.video import Video, is_blank

STAND_INS = 8  # for each blank frame; enough to get past a fade, and few enough to hold


class Sample(NamedTuple):
    sampling: Sampling
    frame: Frame
    blank: bool = False
    stand_in: bool = False  # it is off its sampling's ticks


def read_samples(
    video: Video, overview: Sampling, dense: Sampling, others: Sequence[Sampling], *, skim: bool = False
) -> Iterator[Sample]:
    """Every sampling's frames. After a blank one, it also gets the next few pictures in which `dense` sees something.

    The frames of quick samplings go unchecked while the last overview frame has something in it.
    """
    in_view, stand_ins_left = False, dict[Sampling, int]()
    for wanted_by, draw in video.shots([*others, overview, dense], skim=skim):
        samples = {}
        for sampling in sorted(wanted_by, key=lambda sampling: sampling != overview):
            frame = draw(sampling)
            trusted = in_view and sampling.frames_per_second > overview.frames_per_second
            blank = not trusted and is_blank(frame)
            samples[sampling], stand_ins_left[sampling] = Sample(sampling, frame, blank), STAND_INS * blank
            if sampling == overview:
                in_view = not blank
        yield from (samples[sampling] for sampling in wanted_by)
        if dense in samples and not samples[dense].blank:
            for sampling in [
                sampling for sampling, count in stand_ins_left.items() if count and sampling not in samples
            ]:
                stand_ins_left[sampling] -= 1
                if not is_blank(frame := draw(sampling)):
                    yield Sample(sampling, frame, stand_in=True)
