"""Groups a video's frames into steps of a quarter of a second, by which it is cut into shots and parts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from vidtext.core.evidence import CUT_WATCH, OVERVIEW, Frame, Sampling
from vidtext.segmenting.signatures import FrameSignature
from vidtext.video import is_blank
from vidtext.video.pictures import SampledPicture
from vidtext.video.skimming import Gap

STAND_INS = 8  # for each blank frame; enough to get past a fade, and few enough to hold


class Sample(NamedTuple):
    """A frame, with the sampling that it is for."""

    sampling: Sampling
    frame: Frame
    blank: bool = False
    stand_in: bool = False  # it is used only if its part has no frame that is on time


@dataclass
class Step:
    """One of the small frames that are compared, with every sample from it up to the next.

    The measures are against the step before.
    """

    seconds: float
    signature: FrameSignature
    samples: list[Sample]
    gap: Gap | None  # a skim passed over the pictures before it
    picture: SampledPicture | None = field(repr=False)  # held only until its shot is known to have frames
    distance: float = 0.0
    moved_share: float = 0.0
    drift: float = 0.0  # the distance from the step 1.5 s before, or NaN if pictures between them were skipped
    is_insert: bool = False  # it shows something else, for so short a time that it ends no part
    is_blended: bool = False  # it is in the middle of a dissolve or a wipe
    boundary: Literal["cut", "slight"] | None = None

    @property
    def starts_shot(self) -> bool:
        """At a cut, a dissolve or a wipe."""
        return self.boundary == "cut" or (self.boundary == "slight" and self.is_blended)


def group_into_steps(pictures: Iterable[SampledPicture], dense: Sampling = CUT_WATCH) -> Iterator[Step]:
    """After a blank frame, its sampling also gets the next few pictures in which `dense` sees something."""
    step, early = None, list[Sample]()
    in_view, stand_ins_left = False, dict[Sampling, int]()
    for picture in pictures:
        samples = {}
        for sampling in sorted(picture.wanted_by, key=lambda sampling: sampling != OVERVIEW):
            frame = picture.frame(sampling)
            # Checking takes time, so quick samplings go unchecked while the overview shows something.
            is_trusted = in_view and sampling.frames_per_second > OVERVIEW.frames_per_second
            blank = not is_trusted and is_blank(frame)
            samples[sampling], stand_ins_left[sampling] = Sample(sampling, frame, blank), STAND_INS * blank
            if sampling == OVERVIEW:
                in_view = not blank
        if dense in samples and not samples[dense].blank:
            for sampling in [one for one, count in stand_ins_left.items() if count and one not in samples]:
                stand_ins_left[sampling] -= 1
                if not is_blank(frame := picture.frame(sampling)):
                    samples[sampling] = Sample(sampling, frame, stand_in=True)
        if CUT_WATCH in picture.wanted_by:
            if step:
                yield step
            signature = FrameSignature.of(samples[CUT_WATCH].frame.image)
            step, early = Step(picture.seconds, signature, early, picture.gap, picture), []
        (step.samples if step else early).extend(samples.values())
    if step:
        yield step
