"""The table that `annotate --csv` writes, with one row for each clip."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from vidtext.collection.export.writers.csv_table import csv_lines
from vidtext.collection.export.written_files import WrittenFiles
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.output_names import check_name
from vidtext.collection.store.records import Record, read_records
from vidtext.collection.store.statements import feelings_of
from vidtext.core.errors import InputError
from vidtext.core.files import into_stream, is_stream

log = logging.getLogger(__name__)

_CLIP_COLUMNS = ("path", "video_id", "title", "duration_seconds")
_PLAIN_COLUMNS = (*_CLIP_COLUMNS, "sentence", "subject", "verb", "preposition", "object", "confidence")
_COLUMNS_BEFORE_TAGS = (*_PLAIN_COLUMNS, "subject_feels", "object_feels", "warnings", "error")
COLUMNS = (*_COLUMNS_BEFORE_TAGS, "people", "tags")


def check(annotations: Path, target: Path) -> None:
    """Call it before the records change."""
    if target.resolve() == annotations.resolve():
        raise InputError(f"{target} cannot hold both the JSON Lines and the CSV")
    check_name(target, "CSV")
    if target.is_dir():
        raise InputError(f"{target} is a folder, so it cannot be the CSV")
    if is_stream(target) or (written := WrittenFiles.by_annotate(annotations)).may_replace(target):
        return
    if annotations.is_file():
        with RecordIndex(annotations) as index:
            written.claim(
                (target, _content(records, columns))
                for columns in (COLUMNS, _COLUMNS_BEFORE_TAGS)  # an earlier release may have written it
                for records in (read_records(annotations), _current_records(index))
            )
    written.check(target)


def write(annotations: Path, target: Path) -> str:
    written = WrittenFiles.by_annotate(annotations)
    writing = into_stream(target, ".csv") if is_stream(target) else written.replacing(target)
    with RecordIndex(annotations) as index, writing as scratch, scratch.open("wb") as file:
        file.writelines(_content(_current_records(index)))
    return str(target)


def _current_records(index: RecordIndex) -> Iterator[Record]:
    """A deleted clip keeps its row, as it keeps its record."""
    videos = ClipFiles(index)
    for record in read_records(index.annotations):
        if record["error"] or not (fault := videos.fault(record)) or fault == Fault.MISSING:
            yield record
        elif fault != Fault.RENAMED:
            log.warning("the CSV leaves out %s", fault.explained(record["path"]))


def _content(records: Iterable[Record], columns: Sequence[str] = COLUMNS) -> Iterator[bytes]:
    return csv_lines(columns, (_row(record)[: len(columns)] for record in records))


def _row(record: Record) -> list[object]:
    feelings = (feelings_of(record, role) for role in ("subject", "object"))
    warnings, tags = " | ".join(record.get("warnings", ())), list(record.get("tags") or ())
    return [*map(record.get, _PLAIN_COLUMNS), *feelings, warnings, record["error"], record.get("people"), tags]
