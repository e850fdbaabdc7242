"""Chooses the rows to export: by a reviewer's decisions, by the filters, and without copies."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vidtext.collection.export.copies import Clip, find_copies
from vidtext.collection.export.decisions import DROP, KEEP, Decisions
from vidtext.collection.export.rows import Row, rows_of
from vidtext.collection.export.video_filters import VideoFilters
from vidtext.collection.filters import Filters
from vidtext.collection.store.moments import MomentStore
from vidtext.collection.store.records import Record, clips_folder, read_records
from vidtext.collection.store.statements import intact, stored_scenes
from vidtext.core.errors import VideoError
from vidtext.core.fingerprint import Fingerprint


@dataclass
class Selection:
    annotations: Path
    store: MomentStore | None
    by: str
    decisions: Decisions
    only_kept: bool
    needs_files: bool
    video_filters: VideoFilters
    filters: Filters
    # These three are filled in as the rows pass.
    count: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    reviewed: set[str] = field(default_factory=set)

    def rows(self, copies: Mapping[str, str], *, embeddings: bool) -> Iterator[Row]:
        for record in read_records(self.annotations):
            path = record["path"]
            self.reviewed.update([path] * (path in self.decisions.marks))
            found = "copies" if path in copies else self._rows_or_cause(record)
            if isinstance(found, str):
                self.left_out[found] += 1
                continue
            stored = self.store.embeddings(path) if embeddings and self.store else None
            for row in found:
                self.count += 1
                if embeddings:
                    row = row._replace(embedding=_mean_in_span(row, *stored[1:]) if stored else [])
                yield self.decisions.applied(path, row, self.by)

    def find_copies(self) -> dict[str, str]:
        """Among the clips that pass, so that a copy is never dropped for one that is left out too."""
        clips, unstored = [], {}
        for record in read_records(self.annotations):
            if not isinstance(found := self._rows_or_cause(record), str):
                path, values, note = record["path"], found[0].values, record.get("annotation", {})
                pixels, is_kept = (
                    (values["width"] or 0) * (values["height"] or 0),
                    self.decisions.marks.get(path) == KEEP,
                )
                seconds, size_bytes = values["duration_seconds"] or 0, note.get("size_bytes") or 0
                clips.append(Clip(path, seconds, pixels, size_bytes, note.get("digest"), is_kept))
                if not (self.store and record.get("video")):
                    unstored[path] = found[0].file

        def fingerprint_of(path: str) -> Fingerprint | None:
            data = self.store and self.store.fingerprint(path)
            return (
                Fingerprint.from_bytes(data)
                if data
                else _read_fingerprint(unstored[path])
                if path in unstored
                else None
            )

        return find_copies(clips, fingerprint_of)

    def _rows_or_cause(self, record: Record) -> list[Row] | str:
        path, mark = record["path"], self.decisions.marks.get(record["path"])
        if record["error"]:
            return "failed"
        if mark == DROP or (self.only_kept and mark != KEEP):
            return "dropped by the reviewer" if mark else "not marked as kept"
        if self.by == "actor" and "actors" not in record:
            return "annotated without --actors"
        file = clips_folder(self.annotations, record) / path
        with intact(self.annotations, path):
            scenes = stored_scenes(self.store.statements(path)) if self.store and self.by == "event" else []
            if not (rows := list(rows_of(record, file, scenes, self.by))):
                return "with no actor" if self.by == "actor" else "with nothing to see"
            verdicts = [
                any(map(self.filters.accept, row.statements)) and self.video_filters.accept(row.values) for row in rows
            ]
        if not any(verdicts):
            return "with no `video` field (add --redo to `vidtext annotate`)" if None in verdicts else "filtered out"
        if self.needs_files and not file.is_file():
            return "whose file is missing"
        return [row for row, verdict in zip(rows, verdicts, strict=True) if verdict]


def _mean_in_span(row: Row, seconds: np.ndarray, vectors: np.ndarray) -> list[float]:
    """Of the frames in the span, or else the nearest."""
    outside = np.maximum(
        row.values["start_seconds"] - seconds.round(3), seconds.round(3) + 1e-3 - row.values["end_seconds"]
    )
    mean = vectors[outside <= max(0, outside.min())].mean(axis=0)
    return (mean / np.linalg.norm(mean)).tolist()


def _read_fingerprint(file: Path) -> Fingerprint | None:
    """For a record of an earlier release, which stored none."""
    from vidtext.segmenting.parts import read_fingerprint

    try:
        return read_fingerprint(file)
    except VideoError:
        return None
