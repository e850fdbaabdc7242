"""A table for spreadsheets."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from vidtext.collection.export.rows import Row


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    with target.open("wb") as file:
        file.writelines(csv_lines(columns, (row.values.values() for row in rows)))


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # without it, Excel does not take the file for UTF-8
    for row in chain([header], (map(_cell, row) for row in rows)):
        csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(row)
        yield line.getvalue().encode(errors="backslashreplace")


def _cell(value: object) -> object:
    """Spreadsheets run text that starts like a formula, and some split cells at semicolons despite quotes."""
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    if not isinstance(value, str):
        return value
    return re.sub(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""", r"\1'", re.sub(r"[\x00-\x1f]", " ", value))
