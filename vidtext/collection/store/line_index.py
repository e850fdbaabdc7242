"""Looks into an annotation file without parsing all of it, which for 30,000 clips would take seconds."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from vidtext.collection.store.records import Line, Record, lines_in, open_annotations, parse_record, unpadded

# Inside a JSON string every quote is escaped, so no user's text can pass for a field.
_FIELDS = {
    name: re.compile(rb'"%s":\s*("[^"\\]*(?:\\.[^"\\]*)*")' % name.encode())
    for name in ("path", "subject", "verb", "object", "state", "digest")
}


def texts_of(field: str, line: bytes) -> Iterator[str]:
    """The text of each field of this name in a line of JSON, at any depth."""
    for match in _FIELDS[field].finditer(line):
        quoted = match[1].decode()
        yield json.loads(quoted) if "\\" in quoted else quoted[1:-1]


class LineIndex:
    """Where each clip's record is. It holds the file open, so that a running `annotate` cannot shift the lines."""

    def __init__(self, annotations: Path) -> None:
        self.annotations = annotations
        with ExitStack() as stack:
            self._file = stack.enter_context(open_annotations(annotations))
            self.places = {self._path_in(line): line[:2] for line in lines_in(self._file, annotations)}
            stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def line(self, path: str) -> Line:
        number, offset_bytes = self.places[path]
        self._file.seek(offset_bytes)
        return Line(number, offset_bytes, unpadded(self._file.readline()))

    def record(self, path: str) -> Record:
        return parse_record(self.annotations, self.line(path))

    def _path_in(self, line: Line) -> str:
        try:
            return next(texts_of("path", line.text))
        except (StopIteration, ValueError):
            return parse_record(self.annotations, line)["path"]  # this says what is wrong with the line
