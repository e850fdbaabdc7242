"""What several writers need: values of one type in each column, and one file for each video."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

import av

from vidtext.collection.export.rows import Row
from vidtext.core.errors import InputError
from vidtext.core.files import fitting_name, folded
from vidtext.models.siglip import Encoder

log = logging.getLogger(__name__)

_UNKNOWN = {str: "", float: -1.0, int: -1, bool: False}
# A colon would start a drive on Windows, and a leading dot would hide the file.
_ESCAPED = re.compile(r":|^\.")


def without_nulls(row: Row, columns: Mapping[str, type]) -> dict[str, Any]:
    """Hugging Face's `datasets` takes each column's type from the first rows, and a null or an empty list has none."""
    values = row.to_dict()
    if values["has_audio"] is None:
        with av.open(os.fspath(row.file)) as video:
            values["has_audio"] = bool(video.streams.audio)
    empty = {
        "embedding": [0.0] * Encoder.dimensions,
        "boxes": [{"seconds": -1.0, "box": [-1.0] * 4}],
        "tags": [""],
        "tag_probabilities": [-1.0],
    }
    return {
        name: _UNKNOWN[columns[name]] if value is None else empty[name] if value == [] else value
        for name, value in values.items()
    }


def write_each_video(
    rows: Iterable[Row], target: Path, suffixes: Sequence[str], content: Callable[[list[Row], int], str]
) -> None:
    """Into a folder, as a/b.mp4.eaf for a/b.mp4. A target with one of the suffixes is one file, for one video.

    `content` gets a video's rows, and how many folders down its file is.
    """
    is_file, taken = target.suffix.lower() in suffixes, set[str]()
    for path, of_video in groupby(rows, lambda row: row.values["path"]):
        if is_file and target.exists():
            raise InputError(f"a {target.suffix} file holds one video, but there are several; name a folder instead")
        parts = [] if is_file else _free_name(path, suffixes[0], taken)
        (file := target.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content(list(of_video), max(0, len(parts) - 1)), encoding="utf-8", newline="\n")


def _free_name(path: str, suffix: str, taken: set[str]) -> list[str]:
    """The parts of a name that no other video's has, even on a disk that ignores case and Unicode form."""
    plain = [part for part in PurePosixPath(path).parts if part.strip("/") not in ("", "..")]
    *folders, stem = (_ESCAPED.sub(lambda sign: f"%{ord(sign[0]):02X}", part) for part in plain)
    parts, number = [*map(fitting_name, folders), fitting_name(stem, suffix)], 1
    while folded("/".join(parts)) in taken:
        number += 1
        parts[-1] = fitting_name(stem, f"~{number}{suffix}")
    taken.add(folded("/".join(parts)))
    if (name := "/".join(parts)) != "/".join(plain) + suffix:
        log.warning("%s is written as %s, so that any disk can hold it beside the others", path, name)
    return parts
