"""What vidtext says of a clip, and its JSON form."""

from dataclasses import asdict, dataclass, field
from typing import Any

from vidtext.core.clause import Sentence
from vidtext.core.evidence import Embedding, Evidence, Frame

SCHEMA = 1

Distribution = dict[str, float]


@dataclass(frozen=True)
class Alternative:
    sentence: str
    confidence: float


@dataclass(frozen=True)
class Word:
    """Why a word is in the sentence: what was detected, and how likely text makes it in its role."""

    word: str
    role: str  # such as subject, verb, object, place or count
    evidence: list[Evidence]
    text_probability: float | None = None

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
    confidence: float = 0.0
    alternatives: list[Alternative] = field(default_factory=list)
    mental_states: dict[str, Distribution] = field(default_factory=dict)  # by subject, object and all
    words: list[Word] = field(default_factory=list)
    state_reasons: list[dict[str, Any]] = field(default_factory=list)
    label_scores: dict[str, float] | None = None  # only with labels of the user's own
    # These three are not part of the JSON.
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
    priority: int = field(default=0, repr=False, compare=False)  # in choosing the main event; not part of the JSON

    def to_dict(self) -> dict[str, Any]:
        return {"start_seconds": self.start_seconds, "end_seconds": self.end_seconds} | super().to_dict()


@dataclass(frozen=True, kw_only=True)
class Description(Statement):
    """A clip's main event. `embeddings` cover the whole clip; `thumbnails` show the main event."""

    path: str | None = None
    duration_seconds: float | None = None
    timeline: list[Event] | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        record = {"schema": SCHEMA, "path": self.path, "duration_seconds": self.duration_seconds}
        timeline = {} if self.timeline is None else {"timeline": [event.to_dict() for event in self.timeline]}
        return record | super().to_dict() | timeline | {"warnings": self.warnings, "error": self.error}
