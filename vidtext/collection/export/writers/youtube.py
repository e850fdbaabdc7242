"""Chapters to paste into a YouTube description. YouTube wants the first at 0:00, and three or more of 10 s each."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from vidtext.collection.export.rows import Row
from vidtext.collection.export.writers.shared import write_each_video
from vidtext.core.clock import clock
from vidtext.subtitles import TWINS, one_line

log = logging.getLogger(__name__)

MIN_SECONDS, MIN_CHAPTERS = 10, 3
MAX_DESCRIPTION_BYTES, MAX_TITLE_BYTES = 5000, 1000


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    too_few = []

    def chapters(events: list[Row], _: int) -> str:
        min_seconds: float = MIN_SECONDS
        # A browser may send each line break as two bytes.
        while sum(len(line.encode()) + 2 for line in _lines(events, min_seconds)) > MAX_DESCRIPTION_BYTES:
            min_seconds *= 1.1
        if len(lines := _lines(events, min_seconds)) < MIN_CHAPTERS:
            too_few.append(events[0].values["path"])
        return "".join(f"{line}\n" for line in lines)

    write_each_video(rows, target, [".txt"], chapters)
    if too_few:
        log.warning("%d videos, such as %s, have under three chapters, which YouTube ignores", len(too_few), too_few[0])


def _lines(events: list[Row], min_seconds: float) -> list[str]:
    groups: list[tuple[int, list[Row]]] = [(0, [])]
    last_start = (events[0].values["duration_seconds"] or 0) - MIN_SECONDS
    for event in events:
        start = round(event.values["start_seconds"])
        if groups[-1][1] and groups[-1][0] + min_seconds <= start <= last_start:
            groups.append((start, []))
        groups[-1][1].append(event)
    return [f"{clock(start)} {_title(group)}" for start, group in groups]


def _title(events: list[Row]) -> str:
    """The longest one's sentence. YouTube refuses angle brackets."""
    longest = max(events, key=lambda row: row.values["end_seconds"] - row.values["start_seconds"])
    title = one_line(longest.values["sentence"]).removesuffix(".").translate(TWINS)
    return title.encode()[:MAX_TITLE_BYTES].decode(errors="ignore")
