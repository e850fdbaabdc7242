"""Tells a clip that was renamed from one that was deleted. Both keep their records."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from vidtext.collection.store.line_index import LineIndex, texts_of
from vidtext.collection.store.records import Record, clips_folder


class Renames:
    def __init__(self, index: LineIndex, searchable: Iterable[str]) -> None:
        self._index, self._searchable = index, searchable
        self._present_digests: set[str | None] = set()

    def is_missing(self, record: Record) -> bool:
        if is_present := os.path.exists(clips_folder(self._index.annotations, record) / record["path"]):  # noqa: PTH110
            self._present_digests.add(record.get("annotation", {}).get("digest"))
        return not is_present

    def is_old_name(self, record: Record) -> bool:
        """Whether the clip is gone, and another record stands for the same contents."""
        if not (self.is_missing(record) and (digest := record.get("annotation", {}).get("digest"))):
            return False
        if self._index.is_large:  # the new name scores as the old one does, so search has met it by now
            return digest in self._present_digests
        paths = self._paths_by_digest.get(digest, [record["path"]])
        return record["path"] != paths[0] or not all(self.is_missing(self._index.record(path)) for path in paths)

    @cached_property
    def _paths_by_digest(self) -> dict[str, list[str]]:
        """Read only when a hit's clip is missing."""
        paths = defaultdict(list)
        for path in sorted(self._index.places.keys() & self._searchable):
            for digest in texts_of("digest", self._index.line(path).text):
                paths[digest].append(path)
        return paths
