"""Checks that a record's video is still the one that was described, and finds those that were renamed."""

import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, cached_property, lru_cache, partial
from os.path import join, lexists
from pathlib import Path
from typing import NamedTuple

from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.records import Record, note_of, noted_folder, options_of
from vidtext.collection.store.stamps import Stamp, stamp_of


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
        try:
            if self.stamp.size_bytes is None:
                return None if self.path.stat().st_size else Fault.CHANGED
            now = stamp_of(self.path, None if read and self.stamp.digest else self.stamp)
        except (OSError, ValueError):
            return Fault.MISSING
        if now.has_same_contents(self.stamp):
            return None
        return Fault.DAMAGED if now[:2] == self.stamp[:2] else Fault.CHANGED


class ClipFiles:
    """The videos of one annotation file."""

    def __init__(self, index: RecordIndex) -> None:
        self._index = index
        self._folder = cache(partial(noted_folder, index.annotations))
        self._places = lru_cache(1)(index.places)
        self._is_somewhere = cache(self._has_file_with)

    def find(self, record: Record) -> ClipFile:
        """A copy from one system to another can change a name's Unicode form, so the other form is tried too."""
        folder, path = self._folder(note_of(record).get("folder")), record["path"]
        if not (path.isascii() or lexists(folder / path)):
            forms = (unicodedata.normalize(form, path) for form in ("NFC", "NFD"))
            path = next((one for one in forms if lexists(folder / one) and one not in self._index), path)
        return ClipFile(folder / path, Stamp.in_record(record), options_of(record).get("track"))

    def fault(self, record: Record, *, read: bool = False) -> Fault | None:
        """A clip was renamed if its file is gone, and another record's file has the same contents."""
        fault = (file := self.find(record)).fault(read=read)
        is_renamed = fault == Fault.MISSING and file.stamp.digest and self._is_somewhere(file.stamp.digest)
        return Fault.RENAMED if is_renamed else fault

    def paths_with(self, digest: str | None) -> list[str]:
        return [path for path, _ in self._places(digest)] if digest else []

    @cached_property
    def are_elsewhere(self) -> bool:
        """Whether none is there, as when annotations are used away from their videos."""
        return all(self._index.record(path)["error"] for path in self._existing())

    def _has_file_with(self, digest: str) -> bool:
        return any(not self.find(self._index.record(path)).fault() for path in self._existing(digest))

    def _existing(self, digest: str | None = None) -> Iterator[str]:
        return (path for path, folder in self._places(digest) if lexists(join(self._folder(folder), path)))  # noqa: PTH118
