"""What search, export and the report all read from a stored record."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vidtext.collection.store.records import Record
from vidtext.core.errors import InputError
from vidtext.core.states import ACTOR_ROLES, likeliest

BRIEF_FIELDS = (
    "start_seconds", "end_seconds", "sentence", "subject", "verb", "preposition", "object", "nobody", "confidence",
)  # fmt: skip


def likeliest_states(statement: Record) -> list[str]:
    """The feelings that a filter finds this statement by."""
    if "feelings" in statement:  # it is brief
        return [one["state"] for one in statement["feelings"]]
    distributions = statement.get("mental_states") or {}
    return [state for role in ACTOR_ROLES for state in likeliest(distributions.get(role) or {})]


def brief(statement: Record) -> Record:
    """Its times and its words, without the evidence. Its states are named as in `state_reasons`."""
    distributions = statement.get("mental_states") or {}
    feelings = [
        {"role": role, "state": one} for role in ACTOR_ROLES for one in likeliest(distributions.get(role) or {})
    ]
    return {name: statement[name] for name in BRIEF_FIELDS if name in statement} | {"feelings": feelings}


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
def intact(annotations: Path, path: str) -> Iterator[None]:
    """Explain the failure of a block that reads a record's fields, which a user may have edited."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{annotations}: the record of {path} is damaged ({type(error).__name__}: {error}); mend or delete its line"
        ) from error
