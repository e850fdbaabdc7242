"""What search, export and the report all read from a stored statement.

A statement is anything with a sentence and its words: a clip's record, or one of its events or scenes.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.collection.store.records import Record, options_of
from vidtext.core.errors import InputError
from vidtext.core.states import ACTOR_ROLES, likeliest

# These are about the whole picture. Records of 0.1.0 and 0.2.0 lack them, and so do an actor's events.
PICTURE_FIELDS = ("people", "tags")
BRIEF_FIELDS = (
    "start_seconds", "end_seconds", "sentence", "subject", "verb", "preposition", "object", "nobody", "confidence",
    *PICTURE_FIELDS,
)  # fmt: skip
FILTERED_FIELDS = ("subject", "verb", "object", "nobody", "confidence", "feelings", *PICTURE_FIELDS)


class Condition(NamedTuple):
    """A test of a statement. `holds` gets the values of `fields`, which are among FILTERED_FIELDS."""

    fields: tuple[str, ...]
    holds: Callable[..., Any]


def field_of(statement: Record, name: str) -> Any:
    """The "feelings" are the likeliest states of all its actors. The "tags" are only the names. None is unknown."""
    if name == "feelings":
        return tuple(one["state"] for one in _feelings(statement))
    value = statement.get(name)
    return tuple(value.keys()) if name == "tags" and value is not None else value


def predates_tags(record: Record) -> bool:
    """Whether it was made before vidtext gave tags and counted people."""
    return "tags" not in record


def picture_of(statement: Record) -> Record:
    return {name: statement[name] for name in PICTURE_FIELDS if name in statement}


def picture_during(span: Record, events: Sequence[Record]) -> Record:
    """The tags and people of the event that shares the most time with the span."""
    return picture_of(max(events, key=partial(shared_seconds, span)))


def shared_seconds(one: Record, other: Record) -> float:
    return min(one["end_seconds"], other["end_seconds"]) - max(one["start_seconds"], other["start_seconds"])


def feelings_of(statement: Record, role: str) -> str:
    return ", ".join(one["state"] for one in _feelings(statement) if one["role"] == role)


def brief(statement: Record) -> Record:
    """The statement's times, words, tags and likeliest feelings, without the evidence."""
    return {name: statement[name] for name in BRIEF_FIELDS if name in statement} | {"feelings": _feelings(statement)}


def _feelings(statement: Record) -> list[Record]:
    states = statement.get("mental_states") or {}
    ranked = [{"role": role, "state": one} for role in ACTOR_ROLES for one in likeliest(states.get(role) or {})]
    return ranked or statement.get("feelings") or []


def span_of(record: Record) -> Record:
    """The stretch that was described."""
    options, duration = options_of(record), record.get("duration_seconds") or 0.0
    end = min(options.get("end_seconds") or duration, duration)
    return {"start_seconds": float(options.get("start_seconds") or 0), "end_seconds": float(end)}


def stored_scenes(statements: str | None) -> list[Record]:
    """From `MomentStore.statements`. There are none in a store of version 1, or where the text is damaged."""
    try:
        return list(json.loads(statements or "")["scenes"])
    except (ValueError, KeyError, TypeError):
        return []


@contextmanager
def naming_damage(annotations: Path, path: str) -> Iterator[None]:
    """Explain the failure of a block that reads a record's fields, which a user may have edited."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{annotations}: the record of {path} is damaged ({type(error).__name__}: {error}); mend or delete its line"
        ) from error
