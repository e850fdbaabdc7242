"""Looks into an annotation file without parsing all of it, which for 30,000 clips would take seconds."""

import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from vidtext.collection.store.records import Line, Record, lines_in, open_annotations, parse_record, unpadded
from vidtext.core.errors import InputError

LARGE_BYTES = 50_000_000
_LAST = chr(0x10FFFF)  # sorts after any path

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
            self._size_bytes = os.fstat(self._file.fileno()).st_size
            next(lines_in(self._file, annotations), None)  # refuses a stranger's file
            stack.pop_all()

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        self._file.seek(0)
        return {self._path_in(line): line[:2] for line in lines_in(self._file, self.annotations)}

    @property
    def is_large(self) -> bool:
        """Whether listing its `places` would take a noticeable time."""
        return self._size_bytes > LARGE_BYTES and "places" not in vars(self)

    def find(self, path: str) -> Record | None:
        """None if it has no line. A finished file is sorted by path, so a large one is bisected first."""
        if self.is_large:
            offset_bytes = bisect_left(range(self._size_bytes), path, key=lambda at: self._line_from(at)[0])
            found, text = self._line_from(offset_bytes)
            with suppress(InputError):  # the full index knows the line's number
                if found == path:
                    return parse_record(self.annotations, Line(0, offset_bytes, text))
        return self.record(path) if path in self.places else None

    def paths_with(self, digest: str | None) -> list[str]:
        """Those of the clips that had these contents."""
        return self._paths_by_digest.get(digest or "", [])

    @cached_property
    def _paths_by_digest(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in sorted(self.places):
            for digest in texts_of("digest", self.line(path).text):
                paths.setdefault(digest, []).append(path)
        return paths

    def sample(self, count: int) -> list[str]:
        """The paths of lines that are evenly spread through the file."""
        paths = (self._line_from(self._size_bytes * place // count)[0] for place in range(count))
        return [path for path in paths if path != _LAST]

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

    def _line_from(self, offset_bytes: int) -> tuple[str, bytes]:
        """The path and text of the first line that starts there or later."""
        self._file.seek(max(0, offset_bytes - 1))
        if offset_bytes:
            self._file.readline()
        text = unpadded(self._file.readline())
        with suppress(ValueError):
            return next(texts_of("path", text), _LAST), text
        return _LAST, text

    def _path_in(self, line: Line) -> str:
        try:
            return next(texts_of("path", line.text))
        except (StopIteration, ValueError):
            return parse_record(self.annotations, line)["path"]  # this says what is wrong with the line
