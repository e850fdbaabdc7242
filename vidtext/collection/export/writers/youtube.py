"""Chapters to paste into a YouTube description. YouTube wants the first at 0:00, and three or more of 10 s each."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from vidtext.collection.export.rows import Row
from vidtext.collection.export.writers.shared import one_line, write_each_video
from vidtext.core.clock import clock
from vidtext.subtitles import TWINS

log = logging.getLogger(__name__)

MIN_SECONDS, MIN_CHAPTERS = 10, 3


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    too_few = []

    def chapters(events: list[Row]) -> str:
        groups: list[tuple[int, list[Row]]] = [(0, [])]
        last_start = (events[0].values["duration_seconds"] or 0) - MIN_SECONDS
        for event in events:
            start = round(event.values["start_seconds"])
            if groups[-1][1] and groups[-1][0] + MIN_SECONDS <= start <= last_start:
                groups.append((start, []))
            groups[-1][1].append(event)
        if len(groups) < MIN_CHAPTERS:
            too_few.append(events[0].values["path"])
        return "".join(f"{clock(start)} {_title(group)}\n" for start, group in groups)

    write_each_video(rows, target, [".txt"], chapters)
    if too_few:
        log.warning("%d videos, such as %s, have under three chapters, which YouTube ignores", len(too_few), too_few[0])


def _title(events: list[Row]) -> str:
    """The longest one's sentence. YouTube refuses angle brackets."""
    longest = max(events, key=lambda row: row.values["end_seconds"] - row.values["start_seconds"])
    return one_line(longest.values["sentence"]).removesuffix(".").translate(TWINS)
