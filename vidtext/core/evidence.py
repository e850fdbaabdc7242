"""The public detector interface: frames go in, evidence comes out."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, Protocol

import numpy as np

from vidtext.core.errors import InputError

DETAIL_KINDS = ("clothing", "shot", "camera")  # only --detail says these
WORD_KINDS = ("speech", "text")  # words that are heard or written. They are no sightings, and split no event
KINDS = ("object", "activity", "scene", *DETAIL_KINDS, *WORD_KINDS)
MAX_FRAMES_PER_SECOND = 1_000_000
BACKGROUND_LABELS = ("other", "none", "background")
OWN_LABELS = "labels"  # stands as the detector of a user's own labels

TrackId = int | str


class Box(NamedTuple):
    """Edges as fractions of the frame's width and height."""

    left: float
    top: float
    right: float
    bottom: float


WHOLE = Box(0, 0, 1, 1)


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright RGB picture (height x width x 3, uint8), `seconds` after the video's start."""

    image: np.ndarray
    seconds: float
    _: KW_ONLY
    region: Box = WHOLE  # the part of the video's picture that it shows, inside any black bars
    shot: int = 0  # the pipeline numbers the shots, so there is a cut between two frames whose numbers differ


@dataclass(frozen=True)
class Sampling:
    """The frames that a detector wants, if it has a `sampling` attribute.

    Frames are scaled down, never up, until the shorter side is at most `short_side_pixels`. Each is the
    first at or after its tick, or a cheaper one to decode that is within `tolerance_seconds` of the tick.
    """

    frames_per_second: float = 1.0
    short_side_pixels: int = 1080
    tolerance_seconds: float = 0.0

    def __post_init__(self) -> None:
        rate, side, tolerance = self.frames_per_second, self.short_side_pixels, self.tolerance_seconds
        if not (isinstance(rate, Real) and 0 < rate <= MAX_FRAMES_PER_SECOND):
            raise InputError(
                f"a Sampling's frames_per_second is {rate!r}; it must be above 0, and at most {MAX_FRAMES_PER_SECOND}"
            )
        if not (isinstance(side, Integral) and side >= 1):
            raise InputError(f"a Sampling's short_side_pixels is {side!r}; it must be a whole number, 1 or more")
        if not (isinstance(tolerance, Real) and tolerance >= 0):
            raise InputError(f"a Sampling's tolerance_seconds is {tolerance!r}; it must be 0 or more")


# The pipeline reads these two itself, so a detector that asks for one adds no decoding.
OVERVIEW = Sampling(short_side_pixels=224)  # always: for thumbnails, blankness and rough cuts
CUT_WATCH = Sampling(frames_per_second=4, short_side_pixels=112)  # to find cuts and movement

CLIP_SECONDS = 30  # a video up to this long is taken whole, unless its timeline is asked for
PART_SECONDS = 10  # of a longer one
WINDOW_SECONDS = 2.6  # of a part, in which its movement is read


@dataclass(frozen=True)
class Evidence:
    """Something that may be in the clip.

    An activity's label is a verb or a verb phrase, in any form: "move", "slicing a potato". A detector that
    knows who takes part gives `subject` and `object`. The object "another" is a second of
    the subject's kind, whatever that is. `count` is how many of an object are in view at once.
    What lasts a while does so from `seconds` to `end_seconds`. `score` is the model's raw one.
    A tracker gives `track_id` to say whose box or activity it is, and `other_track_id` for whom that is done to.
    """

    label: str
    kind: str = "object"
    probability: float = 1.0
    _: KW_ONLY
    seconds: float | None = None
    end_seconds: float | None = None
    score: float | None = None
    box: Box | None = None
    count: int | None = None
    colour: str | None = None
    subject: str | None = None
    object: str | None = None
    track_id: TrackId | None = None
    other_track_id: TrackId | None = None
    in_motion: bool | None = None  # seen in movement, not in single frames. By default, an activity that lasts is
    exclusive: bool | None = None  # one of a classifier's classes, of which only the likeliest counts
    # The pipeline fills in these two.
    detector: str | None = None
    open_vocabulary: bool = False  # its detector scores thousands of labels, not a chosen few

    def __post_init__(self) -> None:
        if not isinstance(self.label, str) or not self.label.strip():
            raise ValueError(f"label is {self.label!r}; it must be non-empty text")
        if self.kind not in KINDS:
            raise ValueError(f"kind of {self.label!r} is {self.kind!r}; it must be one of {', '.join(KINDS)}")
        if not 0 <= self.probability <= 1:
            raise ValueError(f"probability of {self.label!r} is {self.probability}; it must be from 0 to 1")
        if self.seconds is not None and not 0 <= self.seconds < math.inf:
            raise ValueError(f"seconds of {self.label!r} is {self.seconds}; it must be 0 or more")
        if self.end_seconds is not None and not (
            self.seconds is not None and self.seconds <= self.end_seconds < math.inf
        ):
            raise ValueError(f"end_seconds of {self.label!r} is {self.end_seconds}; it must be at or after `seconds`")
        if self.score is not None and not math.isfinite(self.score):
            raise ValueError(f"score of {self.label!r} is {self.score}; it must be finite")
        if self.count is not None and self.count < 1:
            raise ValueError(f"count of {self.label!r} is {self.count}; it must be 1 or more")
        if self.box is not None and not (len(self.box) == 4 and all(0 <= edge <= 1 for edge in self.box)):
            raise ValueError(f"box of {self.label!r} is {self.box}; it must be four fractions from 0 to 1")
        for name in ("track_id", "other_track_id"):
            if not isinstance(value := getattr(self, name), Integral | str | None):
                raise ValueError(f"{name} of {self.label!r} is {value!r}; it must be a whole number or text")
        if self.other_track_id is not None and self.track_id in (None, self.other_track_id):
            raise ValueError(f"{self.label!r} has an other_track_id, so it needs a track_id that differs from it")
        # Models give NumPy and torch scalars, which JSON cannot hold.
        for name, plain in _PLAIN_TYPES.items():
            if (value := getattr(self, name)) is not None:
                super().__setattr__(name, plain(value))
        if self.in_motion is None:
            super().__setattr__("in_motion", self.kind == "activity" and self.end_seconds is not None)

    @property
    def is_sighting(self) -> bool:
        """Whether it is a thing, a place or an activity, from which a sentence is planned."""
        return self.kind not in DETAIL_KINDS and self.kind not in WORD_KINDS

    @property
    def doer(self) -> tuple[str | None, TrackId | None]:
        """Whose activity it is, as far as its detector says."""
        return self.subject, self.track_id

    @property
    def is_background(self) -> bool:
        """Whether it is a classifier's name for the absence of any event."""
        return self.label.lower().strip("0123456789_- ") in BACKGROUND_LABELS

    def found_by(self, detector: str | None, *, open_vocabulary: bool) -> "Evidence":
        """A copy that names its detector. `replace` would check every field again, for hundreds of these a clip."""
        named = object.__new__(type(self))
        vars(named).update(vars(self), detector=detector, open_vocabulary=open_vocabulary)
        return named

    def to_dict(self) -> dict[str, Any]:
        """The fields that are known."""
        known = ((one.name, getattr(self, one.name)) for one in fields(self) if one.name != "open_vocabulary")
        return {name: value for name, value in known if value is not None and value is not False}


def _plain_id(track_id: Any) -> TrackId:
    return str(track_id) if isinstance(track_id, str) else int(track_id)


_PLAIN_TYPES: dict[str, Any] = {
    "probability": float,
    "seconds": float,
    "end_seconds": float,
    "score": float,
    "count": int,
    "in_motion": bool,
    "exclusive": bool,
    "track_id": _plain_id,
    "other_track_id": _plain_id,
    "box": lambda edges: Box(*map(float, edges)),
}


@dataclass(frozen=True, eq=False)
class Embedding:
    """A frame's vector in `encoder`'s space, scaled to length 1. A detector may yield these beside its evidence.

    Search and the mental states reuse them. `weight` is the number of sampled frames that it stands for.
    """

    vector: np.ndarray
    seconds: float
    encoder: str
    weight: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.encoder, str) or not self.encoder.strip():
            raise ValueError(f"an embedding's encoder is {self.encoder!r}; it must be a name")
        whose = f"an embedding from {self.encoder}"
        vector = np.asarray(self.vector, np.float32)
        if vector.ndim != 1 or not vector.size:
            raise ValueError(f"{whose} has the shape {vector.shape}; it must be one row of numbers")
        if not 0 < (length := float(np.linalg.norm(vector.astype(float)))) < math.inf:
            raise ValueError(f"{whose} has the length {length}; its numbers must be finite, and not all 0")
        if not 0 <= self.seconds < math.inf:
            raise ValueError(f"seconds of {whose} is {self.seconds}; it must be 0 or more")
        if not 0 < self.weight < math.inf:
            raise ValueError(f"weight of {whose} is {self.weight}; it must be above 0")
        is_unit = math.isclose(length, 1, abs_tol=1e-3)
        unit = vector if is_unit else (vector.astype(float) / length).astype(np.float32)
        vars(self).update(vector=unit, seconds=float(self.seconds), weight=float(self.weight))


Frames = Mapping[Sampling, list[Frame]]  # those of one part of a video


def verbs_in_motion(evidence: Iterable[Evidence], verb_of: Callable[[str], str]) -> dict[str, float]:
    """The total probability of each verb that was seen in motion. `verb_of` reads it from a label."""
    totals: dict[str, float] = defaultdict(float)
    for item in evidence:
        if item.in_motion and item.kind == "activity":
            totals[verb_of(item.label)] += item.probability
    return totals


class Detector(Protocol):
    """Any object with this method. It is called once for a short clip, and once per part of a long video.

    It may also have `sampling`; `thread_safe = True`, to be called for several clips at once; and
    `open_vocabulary = True`, if it scores thousands of labels and not a chosen few. docs/detectors.md has the rest.
    """

    def detect(self, frames: Sequence[Frame]) -> Iterable[Evidence | Embedding]: ...
