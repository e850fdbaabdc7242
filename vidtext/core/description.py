"""What vidtext says of a clip, and its JSON form."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from vidtext.core.clause import Clause, Sentence
from vidtext.core.evidence import Box, Embedding, Evidence, Frame, TrackId
from vidtext.core.fingerprint import Fingerprint

SCHEMA = 1
MAX_TAGS = 8

Distribution = dict[str, float]


@dataclass(frozen=True)
class Alternative:
    sentence: str
    confidence: float


@dataclass(frozen=True)
class Word:
    """Why a word is in the sentence: what was detected, and how likely the planner found it."""

    word: str
    role: str  # such as subject, verb, object, place or count
    evidence: list[Evidence]
    text_probability: float | None = None  # only where text chose the word, and this scored it
    probability: float | None = None  # that the word is true of the clip, as the planner scored it

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"evidence": [item.to_dict() for item in self.evidence]}


@dataclass(frozen=True, kw_only=True)
class Statement:
    """One sentence with its evidence. With nothing to see, the sentence and its words are None."""

    sentence: str | None = None
    subject: str | None = None
    verb: str | None = None
    preposition: str | None = None
    object: str | None = None
    nobody: bool = False  # no person or animal is in view
    people: int | None = None  # the most in view at once; None if no detector counts them
    tags: dict[str, float] = field(default_factory=dict)  # each with its probability, the most telling first
    confidence: float = 0.0
    alternatives: list[Alternative] = field(default_factory=list)
    mental_states: dict[str, Distribution] = field(default_factory=dict)  # by subject, object and all
    words: list[Word] = field(default_factory=list)
    state_reasons: list[dict[str, Any]] = field(default_factory=list)
    label_scores: dict[str, float] | None = None  # only with labels of the user's own
    # These four are not part of the JSON.
    clause: Clause | None = field(default=None, repr=False, compare=False)
    structure: Sentence | None = field(default=None, repr=False, compare=False)
    embeddings: list[Embedding] = field(default_factory=list, repr=False, compare=False)
    thumbnails: list[Frame] = field(default_factory=list, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "sentence": self.sentence,
            "subject": self.subject,
            "verb": self.verb,
            "preposition": self.preposition,
            "object": self.object,
            "nobody": self.nobody,
            "people": self.people,
            "tags": self.tags,
            "confidence": self.confidence,
            "alternatives": [asdict(alternative) for alternative in self.alternatives],
            "mental_states": self.mental_states,
            "words": [word.to_dict() for word in self.words],
            "state_reasons": self.state_reasons,
        } | ({} if self.label_scores is None else {"label_scores": self.label_scores})

    def _repr_html_(self) -> str:
        from vidtext.core.notebook import to_html

        return to_html(self, self if isinstance(self, Description) else Description())


@dataclass(frozen=True, kw_only=True)
class Event(Statement):
    """One part of a video's timeline."""

    start_seconds: float
    end_seconds: float
    # These two are not part of the JSON.
    priority: int = field(default=0, repr=False, compare=False)  # in choosing the main event
    follows_cut: bool = field(default=False, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {"start_seconds": self.start_seconds, "end_seconds": self.end_seconds} | super().to_dict()


@dataclass(frozen=True, kw_only=True)
class ActorEvent(Event):
    """What one actor does in a stretch. In `mental_states`, it is the subject, and `other_id` the object."""

    other_id: TrackId | None = None

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"other_id": self.other_id}
        return {
            name: value for name, value in record.items() if name not in ("nobody", "people", "tags", "alternatives")
        }


class ActorStatement(NamedTuple):
    """What one actor does, as a candidate for the sentence of the whole picture."""

    statement: Statement
    actor: object  # anything that tells this actor from the others
    activity: object  # and its activity from theirs
    prominence: float
    is_sure: bool
    is_interaction: bool = False  # it is done to another actor, and is what the whole picture shows


class TimedBox(NamedTuple):
    seconds: float
    box: Box


@dataclass(frozen=True)
class Actor:
    """A person or an animal, for as long as it stays in one video. `id` names no one."""

    id: TrackId
    label: str
    start_seconds: float
    end_seconds: float
    boxes: list[TimedBox]
    events: list[ActorEvent]

    def to_dict(self) -> dict[str, Any]:
        boxes = [{"seconds": seconds, "box": list(box)} for seconds, box in self.boxes]
        return vars(self) | {"boxes": boxes, "events": [event.to_dict() for event in self.events]}


@dataclass(frozen=True)
class VideoFacts:
    """The size is as a player shows it. Frames that are given as arrays have no codec."""

    width: int
    height: int
    frames_per_second: float | None = None
    has_audio: bool = False
    codec: str | None = None
    cuts: int = 0
    motion: float = 0.0  # the mean share of the picture that changes in a quarter of a second


@dataclass(frozen=True, kw_only=True)
class Description(Statement):
    """A clip's main event. `embeddings` cover the whole clip; `thumbnails` show the main event."""

    path: str | None = None
    duration_seconds: float | None = None
    video: VideoFacts | None = None
    timeline: list[Event] | None = None
    actors: list[Actor] | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    # These two are kept only for search and export, and are not part of the JSON.
    scenes: list[Event] = field(default_factory=list, repr=False, compare=False)
    fingerprint: Fingerprint | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        record = {"schema": SCHEMA, "path": self.path, "duration_seconds": self.duration_seconds}
        video = {"video": asdict(self.video) if self.video else None}
        timeline = {} if self.timeline is None else {"timeline": [event.to_dict() for event in self.timeline]}
        actors = {} if self.actors is None else {"actors": [actor.to_dict() for actor in self.actors]}
        return record | video | super().to_dict() | timeline | actors | {"warnings": self.warnings, "error": self.error}
