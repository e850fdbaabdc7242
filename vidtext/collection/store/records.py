"""Reads an annotation file: JSON Lines, one record for each clip."""

import json
import os
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.core.description import SCHEMA
from vidtext.core.errors import InputError

Record = dict[str, Any]

_OPENING = b'{"schema": '


class Line(NamedTuple):
    number: int
    offset_bytes: int
    text: bytes


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Each record in turn. A last line that a crash left unfinished is passed over."""
    return (parse_record(path, line) for line in record_lines(path))


def note_of(record: Record) -> Record:
    """What `annotate` noted of the clip's file and of the run. A record from `describe --json` has no note."""
    return record.get("annotation", {})


def options_of(record: Record) -> Record:
    return note_of(record).get("options", {})


def clips_folder(path: str | os.PathLike[str], record: Record) -> Path:
    """The folder that the `path` of this record, from the annotation file at `path`, is relative to."""
    return noted_folder(path, note_of(record).get("folder"))


def noted_folder(path: str | os.PathLike[str], folder: str | None) -> Path:
    """A record from `describe --json` notes none, and its path is as it was typed."""
    return Path.cwd() if folder is None else Path(os.path.normpath(Path(os.path.realpath(path)).parent / folder))


def relative_if_possible(path: Path, start: Path) -> Path:
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:  # on Windows, no relative path leads to another drive
        return path


def record_lines(path: str | os.PathLike[str]) -> Iterator[Line]:
    with open_annotations(Path(path)) as file:
        yield from lines_in(file, Path(path))


def open_annotations(path: Path) -> BufferedReader:
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    return path.open("rb")


def lines_in(file: BufferedReader, path: Path) -> Iterator[Line]:
    """The finished lines, unparsed. Only the first is checked, to tell whether this is vidtext's file."""
    previous, has_record, offset_bytes = None, False, 0
    if unpadded(file.peek())[:1] not in (b"{", b""):  # a video's first line can be gigabytes long
        raise _not_vidtext_output(path, 1)
    for number, raw in enumerate(file, 1):
        if text := unpadded(raw):
            if previous:
                has_record = has_record or bool(parse_record(path, previous))
                yield previous
            previous = Line(number, offset_bytes, text)
        offset_bytes += len(raw)
    if previous and not _is_torn(previous.text, has_record):
        parse_record(path, previous)
        yield previous


def unpadded(raw: bytes) -> bytes:
    return raw.removeprefix(b"\xef\xbb\xbf").strip()


def parse_record(path: str | os.PathLike[str], line: Line) -> Record:
    try:
        record = json.loads(line.text.decode())
    except (ValueError, RecursionError):
        if line.text.startswith(_OPENING):
            raise InputError(f"{path}: line {line.number} is damaged; mend or delete that line") from None
        record = None
    if isinstance(record, dict) and isinstance(schema := record.get("schema"), int) and schema > SCHEMA:
        raise InputError(f"{path}: line {line.number} has schema {schema}, from a newer vidtext; upgrade to read it")
    if not _is_record(record):
        raise _not_vidtext_output(path, line.number)
    return record


def _not_vidtext_output(path: str | os.PathLike[str], number: int) -> InputError:
    return InputError(f"{path}: this is not vidtext's output (line {number} is not a clip's record)")


def _is_record(record: Any) -> bool:
    if not (isinstance(record, dict) and record.keys() >= {"schema", "path", "sentence", "error"}):
        return False
    annotation = record.get("annotation", {"folder": ""})
    has_folder = isinstance(annotation, dict) and isinstance(annotation.get("folder"), str)
    return has_folder and isinstance(record["path"], str)


def _is_torn(text: bytes, follows_records: bool) -> bool:
    """Whether a last line is the start of a record, or the zeros that a power cut can leave."""
    try:
        json.loads(text.decode())
    except (ValueError, RecursionError):
        start = text.rstrip(b"\0")
        if follows_records:
            return start[:1] in (b"{", b"")
        return bool(start) and _OPENING.startswith(start[: len(_OPENING)])
    return False
