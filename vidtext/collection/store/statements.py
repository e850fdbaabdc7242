"""What search, export and the report all read from a stored statement.

A statement is anything with a sentence and its words: a clip's record, or one of its events or scenes.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.collection.store.records import Record
from vidtext.core.errors import InputError
from vidtext.core.states import ACTOR_ROLES, likeliest

BRIEF_FIELDS = (
    "start_seconds", "end_seconds", "sentence", "subject", "verb", "preposition", "object", "nobody", "confidence",
)  # fmt: skip
FILTERED_FIELDS = ("subject", "verb", "object", "nobody", "confidence", "feelings")


class Condition(NamedTuple):
    """A test of a statement. `holds` gets the values of `fields`, which are among FILTERED_FIELDS."""

    fields: tuple[str, ...]
    holds: Callable[..., Any]


def field_of(statement: Record, name: str) -> Any:
    """The "feelings" are the likeliest states of all its actors."""
    return tuple(one["state"] for one in _feelings(statement)) if name == "feelings" else statement.get(name)


def feelings_of(statement: Record, role: str) -> str:
    return ", ".join(one["state"] for one in _feelings(statement) if one["role"] == role)


def brief(statement: Record) -> Record:
    """The statement's times, words and likeliest feelings, without the evidence."""
    return {name: statement[name] for name in BRIEF_FIELDS if name in statement} | {"feelings": _feelings(statement)}


def _feelings(statement: Record) -> list[Record]:
    states = statement.get("mental_states") or {}
    ranked = [{"role": role, "state": one} for role in ACTOR_ROLES for one in likeliest(states.get(role) or {})]
    return ranked or statement.get("feelings") or []


def span_of(record: Record) -> Record:
    """The stretch that was described."""
    options, duration = record.get("annotation", {}).get("options", {}), record.get("duration_seconds") or 0.0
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
