"""Writes an annotation file. At every moment it holds each clip at most once, and each line is on the disk."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from vidtext.collection.store.index import update_saved_index
from vidtext.collection.store.moments import LOCK_WAIT_SECONDS, MomentStore, Packed
from vidtext.collection.store.output_names import check_name
from vidtext.collection.store.provenance import as_valid_json, check_same, is_current
from vidtext.collection.store.records import (
    Record,
    clips_folder,
    note_of,
    parse_record,
    record_lines,
    relative_if_possible,
    unpadded,
)
from vidtext.collection.store.stamps import Stamp, stamp_of
from vidtext.collection.store.statements import predates_tags
from vidtext.core.errors import InputError
from vidtext.core.files import atomically, folded
from vidtext.models.siglip import Encoder

log = logging.getLogger(__name__)

_IN_USE_ON_WINDOWS = (5, 32)  # ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
_RETRY_SECONDS = 0.5


@dataclass(slots=True)
class _Entry:
    offset_bytes: int
    stamp: Stamp
    failed: bool
    needs_new_note: bool = False  # the description is still right, but the noted time or folder is not
    current: bool = True  # this release made it
    is_redone: bool = False  # the line is in the file of redone records


class Journal:
    """Entering locks the output, checks that this run may go on with it, and drops what must be redone.

    A record that replaces a good one waits in a hidden file, and moves in when this run ends or the next begins.
    """

    def __init__(self, output: Path, folder: Path, keys: list[str], provenance: dict[str, Any]) -> None:
        check_name(output, "JSON Lines")
        self._output = output
        self._file = Path(os.path.realpath(output))  # a link stays a link when the file is replaced
        self._redone = self._file.with_name(f".{self._file.name}.redone")
        self._clips_folder, self._keys = folder, keys
        self._provenance = provenance
        self._folder = relative_if_possible(folder, self._file.parent).as_posix()
        self._entries: dict[str, _Entry] = {}

    def __enter__(self) -> Self:
        if os.path.lexists(self._file) and not self._file.is_file():
            raise InputError(f"{self._output}: not a regular file; give the name of a JSON Lines file")
        if self._file.exists():
            next(record_lines(self._output), None)  # raises if it is not vidtext's, before a lock is left beside it
        with ExitStack() as stack, self._naming_errors():
            try:
                stack.enter_context(FileLock(self._file.with_name(f".{self._file.name}.lock"), timeout=0))
            except Timeout:
                raise InputError(f"{self._output}: another `vidtext annotate` is writing it") from None
            is_tidy = self._file.exists() and self._load()
            self._store = stack.enter_context(MomentStore(self._output))
            stored = self._store.encoders().keys()
            whole = stored - {key for batch in self._store.moments(Encoder.name) for key in batch.damaged}
            if unstored := [key for key in self._keys if self._is_finished(key) and key not in whole]:
                message = "%d finished clips are missing or damaged in %s, and will be done again"
                log.warning(message, len(unstored), self._store.path)
            stale = {key for key, entry in self._entries.items() if entry.failed}.union(unstored)
            stale -= {key for key in stale.difference(self._keys) if os.path.lexists(self._clips_folder / key)}
            for key in stale:
                del self._entries[key]
            if stale or not is_tidy:
                self._rewrite()
            self._store.remove(stored - self._entries.keys())
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def from_other_releases(self) -> list[str]:
        """Those of this run's clips whose record another release made."""
        keys = (key for key in self._keys if key in self._entries and not self._entries[key].current)
        return [key for key in keys if os.path.lexists(self._clips_folder / key)]

    def add(self, record: Record, stamp: Stamp, moments: Packed | None) -> None:
        """The line is written last, so a clip that has one has its moments. A failure never replaces a good record."""
        record = record | {"annotation": {"folder": self._folder} | stamp._asdict() | self._provenance}
        key, failed = record["path"], record["error"] is not None
        if (is_redone := key in self._entries) and failed:
            return
        if moments:
            self._store.put(key, moments)
        with self._naming_errors(), (self._redone if is_redone else self._file).open("ab") as file:
            offset_bytes = file.tell()
            file.write(_line(record))
            file.flush()
            os.fsync(file.fileno())
        self._entries[key] = _Entry(offset_bytes, stamp, failed, is_redone=is_redone)

    def finish(self) -> None:
        """Sort the file. Workers finish in any order, but a finished file must be the same on every run."""
        if list(self._entries) != sorted(self._entries) or self._redone.exists():
            with self._naming_errors():
                self._rewrite()
        update_saved_index(self._output)

    def _is_finished(self, key: str) -> bool:
        return key in self._entries and not self._entries[key].failed

    def _load(self) -> bool:
        """Keep the records of clips that have not changed. True if the file can stay as it is."""
        count, end_bytes, elsewhere = 0, 0, None
        for line in record_lines(self._output):
            record = parse_record(self._output, line)
            if not (note := note_of(record)):
                raise InputError(f"{self._output} is not from `vidtext annotate`; choose a new output")
            failed, moved = record["error"] is not None, note["folder"] != self._folder
            if not failed:
                check_same(note, self._provenance, self._output)
                elsewhere = clips_folder(self._output, record) if moved else elsewhere
            stamp = Stamp.in_record(record)
            needs_new_note = moved or note != as_valid_json(note)
            current = is_current(note, self._provenance) and not predates_tags(record)
            self._entries[record["path"]] = _Entry(line.offset_bytes, stamp, failed, needs_new_note, current)
            count, end_bytes = count + 1, line.offset_bytes + len(line.text) + 1
        if was_redoing := self._redone.exists():
            self._load_redone()
        present = [key for key in self._keys if self._is_finished(key)]
        changed = [key for key in present if self._has_changed(key)]
        if elsewhere and 2 * len(changed) >= len(present):
            raise InputError(f"{self._output} is about other clips, those in {elsewhere}; choose a new output")
        for key in (*changed, *self._respelt_keys()):
            del self._entries[key]
        if was_redoing or count != len(self._entries) or any(entry.needs_new_note for entry in self._entries.values()):
            return False
        with self._file.open("rb") as file:
            file.seek(max(0, end_bytes - 1))
            return file.read(2) == (b"\n" if count else b"")

    def _load_redone(self) -> None:
        with suppress(InputError):  # a clip whose new line is damaged keeps its old record
            for line in record_lines(self._redone):
                record = parse_record(self._redone, line)
                note, key = note_of(record), record["path"]
                if self._is_finished(key) and note.items() >= self._provenance.items():
                    stamp = Stamp.in_record(record)
                    self._entries[key] = _Entry(
                        line.offset_bytes, stamp, failed=False, needs_new_note=True, is_redone=True
                    )

    def _has_changed(self, key: str) -> bool:
        """A copy has a new time but the same contents. A clip that is out of reach keeps its record."""
        entry = self._entries[key]
        with suppress(OSError):
            if not (now := stamp_of(self._clips_folder / key, entry.stamp)).has_same_contents(entry.stamp):
                return True
            entry.stamp, entry.needs_new_note = now, entry.needs_new_note or now != entry.stamp
        return False

    def _respelt_keys(self) -> Iterator[str]:
        """The old keys of clips whose names changed only in case or Unicode form. On macOS, those still open."""
        old_keys = self._entries.keys() - set(self._keys)
        new_keys = {folded(key): key for key in self._keys} if old_keys else {}
        for key in (key for key in old_keys if folded(key) in new_keys):
            old, new, stamp = (
                self._clips_folder / key,
                self._clips_folder / new_keys[folded(key)],
                self._entries[key].stamp,
            )
            with suppress(OSError):
                if old.samefile(new) if old.exists() else stamp_of(new, stamp).has_same_contents(stamp):
                    yield key

    def _rewrite(self) -> None:
        self._file.open("ab").close()  # creates the file, or raises if it is read-only
        self._entries = dict(sorted(self._entries.items()))
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                with atomically(self._file) as scratch:
                    offsets_bytes = self._copy_records(scratch)
                break
            except PermissionError as error:  # Windows cannot replace a file while a search or a report reads it
                code = getattr(error.__cause__ or error, "winerror", None)
                if code not in _IN_USE_ON_WINDOWS or time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_SECONDS)
        for entry, offset_bytes in zip(self._entries.values(), offsets_bytes, strict=True):
            entry.offset_bytes, entry.needs_new_note, entry.is_redone = offset_bytes, False, False
        self._redone.unlink(missing_ok=True)

    def _copy_records(self, target: Path) -> list[int]:
        """Returns the offset at which each line now starts."""
        offsets_bytes = []
        with ExitStack() as stack:
            new, old = stack.enter_context(target.open("wb")), stack.enter_context(self._file.open("rb"))
            redone = stack.enter_context(self._redone.open("rb")) if self._redone.exists() else old
            for entry in self._entries.values():
                source = redone if entry.is_redone else old
                source.seek(entry.offset_bytes)
                line = unpadded(source.readline()) + b"\n"
                if entry.needs_new_note:
                    record = json.loads(line)
                    note = as_valid_json(record["annotation"]) | {"folder": self._folder} | entry.stamp._asdict()
                    line = _line(record | {"annotation": note})
                offsets_bytes.append(new.tell())
                new.write(line)
            new.flush()
            os.fsync(new.fileno())
        return offsets_bytes

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"cannot write {self._output}: {error.strerror}. No finished clip is lost: "
                "mend that, and the same command will go on"
            ) from error


def _line(record: Record) -> bytes:
    return f"{json.dumps(record)}\n".encode()
