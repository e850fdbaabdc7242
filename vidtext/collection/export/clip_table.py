"""The table that `annotate --csv` writes, with one row for each clip."""

from collections.abc import Iterator
from pathlib import Path

from vidtext.collection.export.receipts import Receipts
from vidtext.collection.export.writers.csv_table import csv_lines
from vidtext.collection.store.formats import check_name
from vidtext.collection.store.records import Record, read_records
from vidtext.core.errors import InputError

_CLIP_COLUMNS = ("path", "video_id", "title", "duration_seconds")
_PLAIN_COLUMNS = (*_CLIP_COLUMNS, "sentence", "subject", "verb", "preposition", "object", "confidence")
COLUMNS = (*_PLAIN_COLUMNS, "subject_feels", "object_feels", "warnings", "error")
_FEELINGS_SHOWN = 3


def check(receipts: Receipts, target: Path) -> None:
    if target.resolve() == receipts.annotations.resolve():
        raise InputError(f"{target} cannot hold both the JSON Lines and the CSV")
    check_name(target, "CSV")
    receipts.check_file(target, _content(receipts.annotations))


def write(receipts: Receipts, target: Path) -> str:
    check(receipts, target)
    receipts.write_file(target, _content(receipts.annotations))
    return str(target)


def _content(annotations: Path) -> Iterator[bytes]:
    return csv_lines(COLUMNS, map(_row, read_records(annotations)))


def _row(record: Record) -> list[object]:
    states = [(record.get("mental_states") or {}).get(role) or {} for role in ("subject", "object")]
    feelings = [", ".join(sorted(state, key=lambda word: -state[word])[:_FEELINGS_SHOWN]) for state in states]
    return [
        *map(record.get, _PLAIN_COLUMNS),
        *feelings,
        " | ".join(record.get("warnings", ())),
        record["error"],
    ]
