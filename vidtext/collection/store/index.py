"""An annotation file, open for looking clips up by path, by contents or by their words.

The JSON Lines file is the truth. The SQLite index is made from it and its moments, and is brought up to date when it
is first used. It is saved in the cache, since the file's own folder may be read-only.
"""

import hashlib
import json
import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from xxhash import xxh3_64_digest

from vidtext.collection.store.moments import MomentStore, to_key, to_path
from vidtext.collection.store.records import Line, Record, lines_in, note_of, open_annotations, parse_record, unpadded
from vidtext.collection.store.stamps import Stamp
from vidtext.collection.store.statements import FILTERED_FIELDS, Condition, field_of, naming_damage, stored_scenes
from vidtext.core.errors import InputError
from vidtext.core.files import atomically, cache_folder
from vidtext.models.siglip.model import NAME as PICTURE_ENCODER

log = logging.getLogger(__name__)

SLOW_BYTES = 100_000_000
MIN_SAVED_BYTES = 1 << 20  # a smaller file is indexed in a few hundredths of a second
KEPT_SECONDS = 30 * 24 * 3600

# `statements` has the fields, as JSON, of each clip and of each of its events or scenes.
_TABLES = f"""
    CREATE TABLE source (signature TEXT);
    CREATE TABLE clips (
        id INTEGER PRIMARY KEY, line_number, offset_bytes, line_hash, has_parts, path, folder, digest, is_embedded
    );
    CREATE TABLE statements (clip INTEGER, {", ".join(FILTERED_FIELDS)});
    CREATE INDEX by_path ON clips (path);
    CREATE INDEX by_digest ON clips (digest);
"""

_as_json = lru_cache(1 << 14, typed=True)(json.dumps)


def update_saved_index(annotations: Path) -> None:
    """So that the first search need not wait for it. If it fails, that search will say why."""
    with suppress(InputError), RecordIndex(annotations) as index:
        if annotations.stat().st_size >= MIN_SAVED_BYTES:
            index.paths()


class RecordIndex:
    """It holds the file open, so that a running `annotate` cannot shift the lines."""

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self.annotations = Path(annotations)
        # The tables are part of the name, so that two releases never read each other's indexes.
        name = hashlib.sha256(os.fsencode(os.path.realpath(annotations) + _TABLES)).hexdigest()[:24]
        self._saved = cache_folder("indexes", f"{name}.sqlite")
        with ExitStack() as stack:
            self._file = stack.enter_context(open_annotations(self.annotations))
            next(lines_in(self._file, self.annotations), None)  # raises if this is not vidtext's file
            self.store = stack.enter_context(MomentStore(annotations, create=False))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def __contains__(self, path: str) -> bool:
        return bool(self._query("SELECT 1 FROM clips WHERE path = ?", to_key(path)))

    def record(self, path: str) -> Record:
        """From the clip's last line, if it has several."""
        query = "SELECT max(line_number), offset_bytes, line_hash FROM clips WHERE path = ?"
        ((number, offset_bytes, line_hash),) = self._query(query, to_key(path))
        self._file.seek(offset_bytes)
        if xxh3_64_digest(text := unpadded(self._file.readline())) != line_hash:
            self._forget()
            raise InputError(f"{self.annotations} was edited while it was being read; try again")
        return parse_record(self.annotations, Line(number, offset_bytes, text))

    def paths(self, *, only_unembedded: bool = False) -> list[str]:
        rows = self._query("SELECT path FROM clips WHERE NOT (? AND is_embedded)", only_unembedded)
        return sorted({to_path(key) for (key,) in rows})

    def matching(self, conditions: Sequence[Condition]) -> set[bytes]:
        """The store's keys of the clips in which one statement meets all the conditions."""
        for number, condition in enumerate(conditions):
            self._database.create_function(f"test{number}", -1, _taking_json(condition.holds))
        tests = " AND ".join(f"test{number}({', '.join(one.fields)})" for number, one in enumerate(conditions))
        rows = self._query(f"SELECT path FROM clips WHERE id IN (SELECT clip FROM statements WHERE {tests})")
        return {key for (key,) in rows}

    def lacking(self, field: str) -> list[str]:
        """The paths of the clips that have something to see, but this one of FILTERED_FIELDS in no statement."""
        rows = self._query(f"""
            SELECT path FROM clips WHERE id IN (SELECT clip FROM statements WHERE {field} = 'null' AND verb != 'null')
            AND id NOT IN (SELECT clip FROM statements WHERE {field} != 'null')
        """)
        return sorted({to_path(key) for (key,) in rows})

    def has_any(self, field: str) -> bool:
        """Whether a clip with something to see has the field. A failed or blank one has tags, but they are empty."""
        return bool(self._query(f"SELECT 1 FROM statements WHERE {field} != 'null' AND verb != 'null' LIMIT 1"))

    def places(self, digest: str | None = None) -> list[tuple[str, str | None]]:
        """The path and noted folder of each clip with these contents or, with no digest, of every clip."""
        rows = self._query(f"SELECT path, folder FROM clips WHERE {'digest =' if digest else 'NULL IS'} ?", digest)
        return [(to_path(key), folder and to_path(folder)) for key, folder in rows]

    def _query(self, query: str, *values: object) -> list[Any]:
        with self._naming_errors():
            return self._database.execute(query, values).fetchall()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        """A saved index is replaced but never changed, so each reader's agrees with the file that it has open."""
        statuses = [os.fstat(self._file.fileno()), *([self.store.path.stat()] if self.store.exists else [])]
        signature = repr([(one.st_ino, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in statuses])
        database = self._connect("")  # SQLite's name for a temporary one
        with self._naming_errors():
            try:
                saved = self._connect(f"{self._saved.absolute().as_uri()}?mode=ro")
                if saved.execute("SELECT signature FROM source").fetchone() == (signature,):
                    return saved
                with closing(saved):
                    saved.backup(database)
            except sqlite3.DatabaseError:  # there is none yet, or it is damaged
                database.executescript(_TABLES)
                if statuses[0].st_size > SLOW_BYTES:
                    log.warning("indexing %s; this happens once", self.annotations)
            with database:
                self._update(database)
                database.execute("INSERT OR REPLACE INTO source (rowid, signature) VALUES (1, ?)", [signature])
        if statuses[0].st_size >= MIN_SAVED_BYTES:
            self._save(database)
        return database

    def _connect(self, uri: str) -> sqlite3.Connection:
        return self._resources.enter_context(closing(sqlite3.connect(uri, uri=True, check_same_thread=False)))

    def _update(self, database: sqlite3.Connection) -> None:
        """Only the lines that are new or were edited are parsed."""
        known = dict(database.execute("SELECT line_hash, id FROM clips WHERE has_parts"))
        database.execute("UPDATE clips SET line_number = NULL")
        self._file.seek(0)
        for line in lines_in(self._file, self.annotations):
            if clip := known.pop(xxh3_64_digest(line.text), None):
                database.execute("UPDATE clips SET line_number = ?, offset_bytes = ? WHERE id = ?", (*line[:2], clip))
            else:
                self._add(database, line)
        database.execute("DELETE FROM statements WHERE clip IN (SELECT id FROM clips WHERE line_number IS NULL)")
        database.execute("DELETE FROM clips WHERE line_number IS NULL")
        embedded = {to_key(path) for path, encoder in self.store.encoders().items() if encoder == PICTURE_ENCODER}
        database.create_function("has_embeddings", 1, embedded.__contains__)
        database.execute("UPDATE clips SET is_embedded = has_embeddings(path)")

    def _add(self, database: sqlite3.Connection, line: Line) -> None:
        record = parse_record(self.annotations, line)
        path, folder = record["path"], note_of(record).get("folder")
        with naming_damage(self.annotations, path):
            parts = record.get("timeline") or stored_scenes(self.store.statements(path))
            rows = {tuple(_as_json(field_of(one, name)) for name in FILTERED_FIELDS) for one in (record, *parts)}
        # With no parts, its scenes may yet turn up, as when the moments file is moved back. So it is read again.
        of_line = (line.number, line.offset_bytes, xxh3_64_digest(line.text), bool(parts))
        of_clip = (to_key(path), folder and to_key(folder), str(Stamp.in_record(record).digest))
        clip = database.execute("INSERT INTO clips VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)", of_line + of_clip).lastrowid
        database.executemany(f"INSERT INTO statements VALUES ({clip}{', ?' * len(FILTERED_FIELDS)})", rows)

    def _save(self, database: sqlite3.Connection) -> None:
        with suppress(OSError, sqlite3.Error):  # the cache may be read-only or full
            self._saved.parent.mkdir(0o700, parents=True, exist_ok=True)
            with atomically(self._saved) as scratch, closing(sqlite3.connect(scratch)) as copy:
                database.backup(copy)
            for other in self._saved.parent.glob("*.sqlite"):
                if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                    other.unlink()

    def _forget(self) -> None:
        with suppress(OSError):
            self._saved.unlink()

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # it is damaged, so the next try makes a new one
                self._forget()
            raise InputError(f"cannot index {self.annotations}: {error}") from error


def _taking_json(holds: Callable[..., Any]) -> Callable[..., bool]:
    """A million statements have only a few thousand different words, so each is tested once.

    Their sets of tags are nearly all different, so the cache has a limit.
    """
    return lru_cache(1 << 16)(lambda *fields: bool(holds(*map(json.loads, fields))))
