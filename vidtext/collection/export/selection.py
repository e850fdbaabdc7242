"""Chooses the rows to export: by a reviewer's decisions, by the filters, and by the state of their videos."""

import logging
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vidtext.collection.export.corrections import corrected
from vidtext.collection.export.decisions import Decisions
from vidtext.collection.export.decisions_file import DROP, KEEP, Entry
from vidtext.collection.export.rows import Row, events_of, rows_of
from vidtext.collection.export.video_filters import VideoFilters
from vidtext.collection.filters import Filters
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.records import Record, read_records
from vidtext.collection.store.statements import naming_damage, predates_tags, stored_scenes
from vidtext.core.errors import InputError, VideoError

log = logging.getLogger(__name__)

_DROPPED = "dropped by the reviewer"
_REDO = "(add --redo to `vidtext annotate`)"


@dataclass(kw_only=True)
class Selection:
    index: RecordIndex
    videos: ClipFiles
    by: str
    decisions: Decisions
    only_kept: bool
    reads_videos: bool
    keep_missing: bool
    video_filters: VideoFilters
    filters: Filters
    # These are filled in as the rows pass.
    count: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    faults: dict[str, Fault | None] = field(default_factory=dict)

    def check_corrections(self) -> None:
        """Before the work starts, so that a slip does not end a long export."""
        for path, entry in self.decisions.entries.items():
            if entry.decision == DROP or not (entry.sentence or entry.events):
                continue
            if (record := self.index.record(path))["error"]:
                log.warning("the corrections of %s are not applied: it could not be described", path)
                continue
            with naming_damage(self.index.annotations, path):
                for text in self._corrected(record, entry)[2]:
                    log.warning('the correction "%s" of %s is not applied: rows by %s lack it', text, path, self.by)

    def passing(self) -> Iterator[tuple[Record, list[Row]]]:
        for record in read_records(self.index.annotations):
            if not isinstance(found := self._rows_or_cause(record), str):
                yield record, found

    def rows(self, copies: Container[str], *, embeddings: bool, mp4: Path) -> Iterator[Row]:
        """If the videos are read, each row's is at `mp4` until the next row is asked for."""
        for record in read_records(self.index.annotations):
            path = record["path"]
            found = "copies" if path in copies else self._rows_or_cause(record)
            if isinstance(found, str):
                self._leave_out(record, found)
                continue
            stored = self.index.store.embeddings(path) if embeddings else None
            for row in self._with_videos(record, found, mp4) if self.reads_videos else found:
                self.count += 1
                if embeddings:
                    row = row._replace(embedding=_mean_in_span(row, stored.seconds, stored.vectors) if stored else [])
                yield row

    def _rows_or_cause(self, record: Record) -> list[Row] | str:
        path, entry = record["path"], self.decisions.of(record)
        if record["error"]:
            return "failed"
        if entry.decision == DROP or (self.only_kept and entry.decision != KEEP):
            return _DROPPED if entry.decision else "not marked as kept"
        if self.by == "actor" and "actors" not in record:
            return "annotated without --actors"
        with naming_damage(self.index.annotations, path):
            said, events, _ = self._corrected(record, entry)
            if not (rows := list(rows_of(said, events, self.videos.find(record).path, self.by))):
                return "with no actor" if self.by == "actor" else "with nothing to see"
            verdicts = [
                any(map(self.filters.accept, row.statements)) and self.video_filters.accept(row.values) for row in rows
            ]
        if not any(verdicts):
            return self._why_filtered_out(record, rows, verdicts)
        if path not in self.faults:
            self.faults[path] = self.videos.fault(record, read=self.reads_videos)
        if (fault := self.faults[path]) and not (fault == Fault.MISSING and self._keeps_missing()):
            return f"whose file {fault}"
        passed = (row for row, verdict in zip(rows, verdicts, strict=True) if verdict)
        return [row._replace(values=row.values | {"decision": entry.decision}) for row in passed]

    def _why_filtered_out(self, record: Record, rows: list[Row], verdicts: list[bool | None]) -> str:
        if self.filters.picture_fields and predates_tags(record):
            return f"annotated before vidtext gave tags and counted people {_REDO}"
        if "people" in self.filters.picture_fields and all(row.values["people"] is None for row in rows):
            return "whose people no detector counted"
        return f"with no `video` field {_REDO}" if None in verdicts else "filtered out"

    def _keeps_missing(self) -> bool:
        return not self.reads_videos and (self.keep_missing or self.videos.are_elsewhere)

    def _corrected(self, record: Record, entry: Entry) -> tuple[Record, list[Record], list[str]]:
        if self.by == "clip" and not (entry.sentence or entry.events):
            return record, [], []
        events = events_of(record, stored_scenes(self.index.store.statements(record["path"])))
        try:
            return corrected(record, events, entry, self.by)
        except InputError as error:
            raise InputError(f"{self.decisions.file}: the entry for {record['path']}: {error}") from error

    def _leave_out(self, record: Record, cause: str) -> None:
        self.left_out[cause] += 1
        if (fault := self.faults.get(record["path"])) and cause == f"whose file {fault}":
            log.warning("left out %s", fault.explained(record["path"]))
        elif cause == _DROPPED and self.decisions.entries.get(record["path"], Entry()).decision != DROP:
            original = self.decisions.with_contents_of(record)[0][0]
            log.warning("left out %s: it has the same contents as %s, which was dropped", record["path"], original)

    def _with_videos(self, record: Record, rows: list[Row], mp4: Path) -> Iterator[Row]:
        from vidtext.collection.cutting import copy_whole, cut

        track, errors = self.videos.find(record).track, []
        for row in rows:
            start, end = row.values["start_seconds"], row.values["end_seconds"]
            try:
                if row.is_whole:
                    copy_whole(row.file, mp4, track=track)
                else:
                    cut(row.file, start, max(end, start + 0.001), mp4, track=track)
            except VideoError as error:
                errors.append(error)
                log.warning("left out %s from %g to %g s: %s", record["path"], start, end, error)
            else:
                yield row._replace(file=mp4)
        if errors:
            self.faults[record["path"]] = Fault.DAMAGED
            self.left_out[f"whose file {Fault.DAMAGED}"] += 1


def _mean_in_span(row: Row, seconds: np.ndarray, vectors: np.ndarray) -> list[float]:
    """Of the frames in the span, or else the nearest."""
    outside = np.maximum(
        row.values["start_seconds"] - seconds.round(3), seconds.round(3) + 1e-3 - row.values["end_seconds"]
    )
    mean = vectors[outside <= max(0, outside.min())].mean(axis=0)
    return (mean / np.linalg.norm(mean)).tolist()
