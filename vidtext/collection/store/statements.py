"""What search and the report both read from a stored record."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vidtext.collection.store.records import Record
from vidtext.core.errors import InputError
from vidtext.core.states import ACTOR_ROLES, likeliest


def likeliest_states(statement: Record) -> list[str]:
    """The feelings that a filter finds this statement by."""
    distributions = statement.get("mental_states") or {}
    return [state for role in ACTOR_ROLES for state in likeliest(distributions.get(role) or {})]


@contextmanager
def intact(annotations: Path, path: str) -> Iterator[None]:
    """Explain the failure of a block that reads a record's fields, which a user may have edited."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{annotations}: the record of {path} is damaged ({type(error).__name__}: {error}); mend or delete its line"
        ) from error
