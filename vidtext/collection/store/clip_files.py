"""Checks that a record's video is still the one that was described, and finds those that were renamed."""

import os
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.note import Stamp, stamp_of
from vidtext.collection.store.records import Record, clips_folder, read_records


class Fault(StrEnum):
    """Why a record has no video. Each value completes "its file ..."."""

    MISSING = "is missing"
    RENAMED = "has a new name"
    CHANGED = "has changed"
    DAMAGED = "is damaged"

    def explained(self, name: object) -> str:
        cure = {
            Fault.CHANGED: " since it was described; run `vidtext annotate` again",
            Fault.DAMAGED: ": its contents changed, though its size and time did not; restore it, or delete its line",
        }
        return f"{name}: the file {self}{cure.get(self, '')}"


class ClipFile(NamedTuple):
    path: Path
    stamp: Stamp  # as it was when it was described. A record of `describe --json` has an empty one
    track: int | None

    def fault(self, *, read: bool = False) -> Fault | None:
        """A file with the same size and time is trusted, unless it is to be `read` anyway."""
        is_stamped = self.stamp.size_bytes is not None
        try:
            if not is_stamped:
                return None if self.path.stat().st_size else Fault.CHANGED
            now = stamp_of(self.path, None if read and self.stamp.digest else self.stamp)
        except (OSError, ValueError):
            return Fault.MISSING
        if now.has_same_contents(self.stamp):
            return None
        return Fault.DAMAGED if now[:2] == self.stamp[:2] else Fault.CHANGED


class ClipFiles:
    """The videos of one annotation file."""

    def __init__(self, index: LineIndex) -> None:
        self._index = index

    def find(self, record: Record) -> ClipFile:
        """A copy from one system to another can change a name's Unicode form, so the other form is tried too."""
        folder, path = clips_folder(self._index.annotations, record), record["path"]
        if not (path.isascii() or os.path.lexists(folder / path)):
            forms = (unicodedata.normalize(form, path) for form in ("NFC", "NFD"))
            path = next((one for one in forms if os.path.lexists(folder / one) and not self._index.find(one)), path)
        track = record.get("annotation", {}).get("options", {}).get("track")
        return ClipFile(folder / path, Stamp.in_record(record), track)

    def fault(self, record: Record, *, read: bool = False) -> Fault | None:
        """A clip was renamed if its file is gone, and another record's file has the same contents."""
        fault = self.find(record).fault(read=read)
        if fault == Fault.MISSING and any(not self.find(copy).fault() for copy in self.exact_copies(record)):
            return Fault.RENAMED
        return fault

    def exact_copies(self, record: Record) -> Iterator[Record]:
        """The other records of the same contents, which include those under a clip's older and newer names."""
        paths = self._index.paths_with(Stamp.in_record(record).digest)
        return (self._index.record(path) for path in paths if path != record["path"])

    @cached_property
    def are_elsewhere(self) -> bool:
        """Whether none is there, as when annotations are used away from their videos."""
        records = (record for record in read_records(self._index.annotations) if not record["error"])
        return not any(os.path.lexists(self.find(record).path) for record in records)
