"""The table that `annotate --csv` writes, with one row for each clip."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from vidtext.collection.export.receipts import Receipts
from vidtext.collection.export.writers.csv_table import csv_lines
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.formats import check_name
from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.records import Record, read_records
from vidtext.core.errors import InputError
from vidtext.core.files import into_stream, is_stream

log = logging.getLogger(__name__)

_CLIP_COLUMNS = ("path", "video_id", "title", "duration_seconds")
_PLAIN_COLUMNS = (*_CLIP_COLUMNS, "sentence", "subject", "verb", "preposition", "object", "confidence")
COLUMNS = (*_PLAIN_COLUMNS, "subject_feels", "object_feels", "warnings", "error")
_FEELINGS_SHOWN = 3


def check(receipts: Receipts, target: Path) -> None:
    if target.resolve() == receipts.annotations.resolve():
        raise InputError(f"{target} cannot hold both the JSON Lines and the CSV")
    check_name(target, "CSV")
    if is_stream(target):
        return
    receipts.check_file(target, _content(read_records(receipts.annotations)))


def write(receipts: Receipts, target: Path) -> str:
    check(receipts, target)
    with LineIndex(receipts.annotations) as index:
        content = _content(_current_records(index))
        if is_stream(target):
            with into_stream(target, ".csv") as scratch, scratch.open("wb") as file:
                file.writelines(content)
        else:
            receipts.write_file(target, content)
    return str(target)


def _current_records(index: LineIndex) -> Iterator[Record]:
    """A deleted clip keeps its row, as it keeps its record."""
    videos = ClipFiles(index)
    for record in read_records(index.annotations):
        if (fault := None if record["error"] else videos.fault(record)) in (None, Fault.MISSING):
            yield record
        elif fault and fault != Fault.RENAMED:
            log.warning("the CSV leaves out %s", fault.explained(record["path"]))


def _content(records: Iterable[Record]) -> Iterator[bytes]:
    return csv_lines(COLUMNS, map(_row, records))


def _row(record: Record) -> list[object]:
    states = [(record.get("mental_states") or {}).get(role) or {} for role in ("subject", "object")]
    feelings = [", ".join(sorted(state, key=lambda word: -state[word])[:_FEELINGS_SHOWN]) for state in states]
    return [
        *map(record.get, _PLAIN_COLUMNS),
        *feelings,
        " | ".join(record.get("warnings", ())),
        record["error"],
    ]
