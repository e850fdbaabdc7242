"""Reads an annotation file: JSON Lines, one record for each clip."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vidtext.description import SCHEMA
from vidtext.errors import InputError

Record = dict[str, Any]

_OPENING = b'{"schema": '


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Each record in turn. A last line that a crash left unfinished is passed over."""
    return (record for record in scan_records(Path(path)) if record is not None)


def clips_folder(path: str | os.PathLike[str], record: Record) -> Path:
    """The folder that the `path` of this record, from the annotation file at `path`, is relative to."""
    if "annotation" not in record:  # from `describe --json`, whose paths are as they were typed
        return Path.cwd()
    return Path(os.path.normpath(Path(path).resolve().parent / record["annotation"]["folder"]))


def scan_records(path: Path) -> Iterator[Record | None]:
    """Like `read_records`, but ends with None if the last line is unfinished."""
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    torn_number, ours = None, False
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            if torn_number:
                raise InputError(f"{path}: line {torn_number} is damaged; mend or delete that line")
            try:
                record = json.loads(line.decode())
            except (ValueError, RecursionError):
                start = line.rstrip(b"\0")[: len(_OPENING)]  # a power cut can leave zeros
                if not (ours or (start and _OPENING.startswith(start))):
                    raise _foreign(path, number) from None
                torn_number = number
                continue
            ours = True
            yield _checked(record, path, number)
    if torn_number:
        yield None


def _checked(record: Any, path: Path, number: int) -> Record:
    if not (isinstance(record, dict) and isinstance(record.get("schema"), int)):
        raise _foreign(path, number)
    if record["schema"] > SCHEMA:
        raise InputError(
            f"{path}: line {number} has schema {record['schema']}, and this vidtext reads up to {SCHEMA}; "
            "upgrade vidtext"
        )
    annotation = record.get("annotation", {"folder": ""})
    has_folder = isinstance(annotation, dict) and isinstance(annotation.get("folder"), str)
    if not (isinstance(record.get("path"), str) and record.keys() >= {"sentence", "error"} and has_folder):
        raise _foreign(path, number)
    return record


def _foreign(path: Path, number: int) -> InputError:
    return InputError(f"{path}: this is not vidtext's output (line {number} is not a clip's record)")
