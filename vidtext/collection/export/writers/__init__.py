"""One small module for each format. Each has `write(rows, columns, target)`; CONTRIBUTING.md says how to add one."""

import importlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from vidtext.collection.export.rows import UNITS, Row
from vidtext.core.errors import InputError


class Format(NamedTuple):
    name: str
    module: str
    suffix: str | None  # of one file of this format
    fills_folder: bool = False  # if the output has no such suffix
    units: tuple[str, ...] = UNITS  # the first is the default
    holds_lists: bool = False
    holds_videos: bool = False
    links_videos: bool = False

    def is_one_file(self, target: Path) -> bool:
        suffix = target.suffix.lower()
        return not self.fills_folder or suffix == self.suffix or (self.name, suffix) == ("ffmetadata", ".txt")

    def write(self, rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
        importlib.import_module(f"{__name__}.{self.module}").write(rows, columns, target)


FORMATS = {
    one.name: one
    for one in (
        Format("parquet", "parquet", ".parquet", holds_lists=True),
        Format("csv", "csv_table", ".csv"),
        Format("jsonl", "json_lines", ".jsonl", holds_lists=True),
        Format("videofolder", "videofolder", None, True, holds_videos=True),
        Format("webdataset", "webdataset", ".tar", True, holds_lists=True, holds_videos=True),
        Format("elan", "elan", ".eaf", True, ("event", "actor"), links_videos=True),
        Format("youtube", "youtube", ".txt", True, ("event",)),
        Format("ffmetadata", "ffmetadata", ".ffmetadata", True, ("event",)),
    )
}


def find_format(name: str | None, output: Path) -> Format:
    """By its name, or else by the output's suffix. A suffix that promises another format is refused."""
    by_suffix = next((one for one in FORMATS.values() if one.suffix == output.suffix.lower()), None)
    if name is None and by_suffix:
        return by_suffix
    if name is None or name not in FORMATS:
        problem = f"{output}: its name does not tell the format" if name is None else f"no format is called {name!r}"
        raise InputError(f"{problem}; give --format, one of {', '.join(FORMATS)}")
    kind = FORMATS[name]
    if by_suffix not in (None, kind) and not (kind.fills_folder and kind.is_one_file(output)):
        raise InputError(
            f"{output}: this writes {name}, not {output.suffix}; name it {output.with_suffix(kind.suffix or '')}"
        )
    return kind
