"""Finds the clip that each of a reviewer's decisions is about, and passes it on to the same footage."""

import logging
import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from vidtext.collection.export.decisions_file import DROP, Entry, read_entries
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.records import Record, clips_folder
from vidtext.collection.store.stamps import Stamp
from vidtext.core.errors import InputError
from vidtext.core.files import folded

log = logging.getLogger(__name__)


class Decisions:
    def __init__(self, file: Path | None, index: RecordIndex, videos: ClipFiles) -> None:
        self.file, self._index = file, index
        self.entries: dict[str, Entry] = {}
        unknown = []
        for name, entry in read_entries(file) if file else ():
            if (path := self._path_of(name)) is None:
                unknown.append(name)
            else:
                self.entries[path] = self._joined(path, self.entries.get(path, Entry()), entry)
        self._report(unknown)
        self._by_digest: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        for path, entry in sorted(self.entries.items(), key=lambda item: item[1].decision != DROP):
            if digest := Stamp.in_record(record := index.record(path)).digest:
                # "keep" passes only from an old name, or --only-kept would export every copy.
                is_passed_on = entry.decision == DROP or videos.fault(record) == Fault.RENAMED
                self._by_digest[digest].append((path, entry if is_passed_on else entry._replace(decision=None)))

    def of(self, record: Record) -> Entry:
        """Its own entry, filled in from those of the same contents, among which "drop" comes first."""
        entries = [self.entries.get(record["path"], Entry()), *(entry for _, entry in self.with_contents_of(record))]
        return Entry._make(next(filter(None, values), values[0]) for values in zip(*entries, strict=True))

    def with_contents_of(self, record: Record) -> list[tuple[str, Entry]]:
        return self._by_digest.get(Stamp.in_record(record).digest or "", [])

    def _path_of(self, name: str) -> str | None:
        """It may have backslashes, another case or Unicode form, or start from another folder."""
        if name in self._index:
            return name
        typed = name.strip().replace("\\", "/")
        for start in self._starts:
            file = os.path.normpath(start / typed)
            for spelling in (file, os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))):  # noqa: PTH118, PTH119, PTH120
                paths = self._paths_by_file.get(folded(spelling), [])
                paths = [path for path in paths if os.path.normpath(self._starts[0] / path) == spelling] or paths
                if len(paths) > 1:
                    raise InputError(f"{self.file}: {name} could be {' or '.join(paths)}; spell it as one of those")
                if paths:
                    return paths[0]
        return None

    @cached_property
    def _starts(self) -> list[Path]:
        annotations, first = self._index.annotations, next(iter(self._index.paths()), None)
        clips = clips_folder(annotations, self._index.record(first) if first else {})
        return [clips, annotations.resolve().parent, Path(self.file or "").resolve().parent, Path.cwd()]

    @cached_property
    def _paths_by_file(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._index.paths():
            paths[folded(os.path.normpath(self._starts[0] / path))].append(path)
        return paths

    def _joined(self, path: str, first: Entry, second: Entry) -> Entry:
        for field, one, other in zip(Entry._fields[:2], first, second, strict=False):
            if one and other and one != other:
                raise InputError(f'{self.file}: {path} is there twice, with the {field} "{one}" and with "{other}"')
        return Entry(first.decision or second.decision, first.sentence or second.sentence, first.events + second.events)

    def _report(self, unknown: list[str]) -> None:
        """A clip's line may have been deleted on purpose. A name that is nearly an undecided clip's is a slip."""
        undecided = defaultdict(list)
        for path in set(self._index.paths()) - self.entries.keys() if unknown else ():
            undecided[_bare_parts(path)[-1]].append(path)
        for name in unknown:
            typed = _bare_parts(name)
            for path in sorted(undecided[typed[-1]]):
                if all(ours == theirs for ours, theirs in zip(typed[::-1], _bare_parts(path)[::-1], strict=False)):
                    raise InputError(f"{self.file}: no clip is called {name}. Write {path}, or delete that entry")
            log.warning("the decision on %s is not applied: %s has no such clip", name, self._index.annotations)


def _bare_parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(folded(name.strip().replace("\\", "/")))
    return (*path.parent.parts, path.stem)
