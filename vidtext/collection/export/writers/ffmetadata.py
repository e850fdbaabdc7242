"""Chapters for FFmpeg: ffmpeg -i video.mp4 -i video.mp4.ffmetadata -map_chapters 1 -c copy out.mp4"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from vidtext.collection.export.rows import Row
from vidtext.collection.export.writers.shared import write_each_video
from vidtext.subtitles import one_line


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    write_each_video(
        rows, target, [".ffmetadata", ".txt"], lambda events, _: ";FFMETADATA1\n" + "".join(map(_chapter, events))
    )


def _chapter(row: Row) -> str:
    start, end = (round(1000 * row.values[name]) for name in ("start_seconds", "end_seconds"))
    title = re.sub(r"[=;#\\]", r"\\\g<0>", one_line(row.values["sentence"]))
    if title.endswith("\\"):  # FFmpeg joins the next line to one that ends in a backslash, even an escaped one
        title += " "
    return f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={max(end, start + 1)}\ntitle={title}\n"
