"""What several writers need: a row's video, and one file for each video."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from vidtext.collection.export.rows import Row
from vidtext.core.errors import InputError
from vidtext.video.cutting import cut


def write_mp4(row: Row, target: Path) -> None:
    """A whole MP4 is copied as it is. Anything else is encoded, so that a data set has one kind of file."""
    if row.is_whole and row.file.suffix.lower() == ".mp4":
        shutil.copyfile(row.file, target)
    else:
        start, end = row.values["start_seconds"], row.values["end_seconds"]
        cut(row.file, start, max(end, start + 0.001), target)


def write_each_video(
    rows: Iterable[Row], target: Path, suffixes: Sequence[str], content: Callable[[list[Row]], str]
) -> None:
    """Into a folder, as a/b.mp4.eaf for a/b.mp4. A target with one of the suffixes is one file, for one video."""
    is_file = target.suffix.lower() in suffixes
    for path, of_video in groupby(rows, lambda row: row.values["path"]):
        parts = [part.replace(":", "") for part in PurePosixPath(path).parts if part not in ("/", "..")]
        file = target if is_file else target.joinpath(*parts[:-1], parts[-1] + suffixes[0])
        if is_file and file.exists():
            raise InputError(f"a {target.suffix} file holds one video, but there are several; name a folder instead")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content(list(of_video)), encoding="utf-8", newline="\n")


def one_line(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())
