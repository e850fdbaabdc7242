"""One flat row for each clip, event or actor."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, get_args

from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import feelings_of, picture_during, span_of
from vidtext.core.description import MAX_TAGS

UNITS = ("clip", "event", "actor")
_CLIP = {"path": str, "video_id": str, "title": str, "duration_seconds": float}
_SPAN = {"start_seconds": float, "end_seconds": float}
_ACTOR = {"actor_id": str, "label": str, "other_id": str}
_STATEMENT = {
    "sentence": str, "subject": str, "verb": str, "preposition": str, "object": str, "nobody": bool,
    "confidence": float,
}  # fmt: skip
_REVIEW = {"subject_feels": str, "object_feels": str, "decision": str, "corrected": bool}
_VIDEO = {"width": int, "height": int, "frames_per_second": float, "has_audio": bool, "cuts": int, "motion": float}
# These come last, so that the columns of earlier releases keep their places.
_PICTURE = {"people": int, "tags": list[str], "tag_probabilities": list[float]}


class Row(NamedTuple):
    values: dict[str, Any]
    file: Path  # its video. A data set's writer gets an MP4 of the row alone, and ELAN's a path from the output
    is_whole: bool  # it spans all of its file
    statements: Sequence[Record]  # what the filters look at: its own, or each of an actor's events
    boxes: Sequence[Record] | None = None
    embedding: list[float] | None = None

    def to_dict(self) -> dict[str, Any]:
        """For the formats that can hold lists."""
        lists = {"boxes": self.boxes, "embedding": self.embedding}
        return self.values | {name: value for name, value in lists.items() if value is not None}


def columns(by: str) -> dict[str, type]:
    return _CLIP | _SPAN | (_ACTOR if by == "actor" else {}) | _STATEMENT | _REVIEW | _VIDEO | _PICTURE


def events_of(record: Record, scenes: Sequence[Record]) -> list[Record]:
    """Without a timeline, the events are the stored `scenes`, or else the clip is its own only one."""
    return record.get("timeline") or (list(_joining_alike(scenes)) if len(scenes) > 1 else [record | span_of(record)])


def rows_of(record: Record, events: Sequence[Record], file: Path, by: str) -> Iterator[Row]:
    clip = {name: record.get(name) for name in _CLIP} | {name: (record.get("video") or {}).get(name) for name in _VIDEO}

    def row(statement: Record, statements: Sequence[Record], boxes: Sequence[Record] | None = None) -> Row:
        felt = {f"{role}_feels": feelings_of(statement, role) for role in ("subject", "object")}
        tags = statement.get("tags") or {}
        known = (
            {"corrected": False} | statement | clip | felt | {"tags": tags.keys(), "tag_probabilities": tags.values()}
        )
        values = {name: _as_type(kind, known.get(name)) for name, kind in columns(by).items()}
        is_whole = not values["start_seconds"] and values["end_seconds"] >= (record.get("duration_seconds") or 0)
        return Row(values, file, is_whole, statements, boxes)

    if by == "actor":
        for actor in record.get("actors") or ():
            done = [event | picture_during(event, events) for event in actor["events"]]
            picture = picture_during(actor, events)
            longest = max(done, key=lambda one: one["end_seconds"] - one["start_seconds"], default=picture)
            statement = longest | {name: actor[name] for name in (*_SPAN, "label")} | {"actor_id": actor["id"]}
            yield row(statement, done or [{"subject": actor["label"]} | picture], actor["boxes"])
        return
    described = [record | span_of(record)] if by == "clip" else events
    yield from (row(one, one.get("readings") or [one]) for one in described if one.get("sentence"))


def _joining_alike(scenes: Sequence[Record]) -> Iterator[Record]:
    for _, alike in groupby(scenes, lambda scene: [scene.get(name) for name in ("subject", "verb", "object")]):
        run = list(alike)
        surest = max(run, key=lambda scene: scene.get("confidence") or 0)
        span = {"start_seconds": run[0]["start_seconds"], "end_seconds": run[-1]["end_seconds"]}
        people = max((scene["people"] for scene in run if scene.get("people") is not None), default=None)
        yield surest | span | {"people": people, "tags": _joined_tags([one.get("tags") or {} for one in run])}


def _joined_tags(scenes: Sequence[dict[str, float]]) -> dict[str, float]:
    """Every scene's first tag, then every scene's second, and so on. Each has its highest probability."""
    names = dict.fromkeys(name for of_rank in zip_longest(*scenes) for name in of_rank if name is not None)
    return {name: max(tags.get(name, 0.0) for tags in scenes) for name in islice(names, MAX_TAGS)}


def _as_type(kind: type, value: Any) -> Any:
    """A file name can hold bytes that are not text. They are escaped, since no format can store them."""
    if value is None:
        return None
    if item_kinds := get_args(kind):
        return [_as_type(item_kinds[0], item) for item in value]
    return str(value).encode(errors="backslashreplace").decode() if kind is str else kind(value)
