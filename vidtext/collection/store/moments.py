"""The file beside an annotation file that holds each clip's embeddings, scenes, fingerprint and thumbnails."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from vidtext.collection.store.vectors import Moments, unpack
from vidtext.core.errors import InputError
from vidtext.core.files import atomically
from vidtext.models.xclip.model import NAME as MOTION_ENCODER

VERSION = 2
APPLICATION_ID = b"vtxt"
APPLICATION_ID_BYTES = slice(68, 72)  # where SQLite's header keeps it
LOCK_WAIT_SECONDS = 120
FILMSTRIP = -1

# A key is bytes because a file name need not be valid text.
# A thumbnail's part is 0 for the whole clip, n for the nth event of its timeline, or FILMSTRIP.
FIRST_TABLES = f"""
    PRAGMA page_size = 16384;
    PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};
    CREATE TABLE clips (key BLOB PRIMARY KEY, encoder TEXT, times BLOB NOT NULL, vectors BLOB NOT NULL);
    CREATE TABLE thumbnails (key BLOB, part INTEGER, jpeg BLOB NOT NULL, PRIMARY KEY (key, part));
"""
# A store of version 1 gets these when it is first written to. Its clips have no rows in them.
UPGRADE = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS motions (key BLOB PRIMARY KEY, times BLOB NOT NULL, vectors BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS scenes (key BLOB PRIMARY KEY, statements TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS fingerprints (key BLOB PRIMARY KEY, pictures BLOB NOT NULL);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
TABLE_VERSIONS = {"clips": 1, "thumbnails": 1, "motions": 2, "scenes": 2, "fingerprints": 2}


class Packed(NamedTuple):
    """One clip's rows. Embeddings are their times and their vectors."""

    encoder: str | None
    pictures: tuple[bytes, bytes]
    motions: tuple[bytes, bytes]
    statements: str
    fingerprint: bytes | None
    jpegs: dict[int, bytes]


def store_path(annotations: str | os.PathLike[str]) -> Path:
    return Path(f"{os.fspath(annotations)}.moments")


class MomentStore:
    """An SQLite file, made if absent. Each change is whole or absent, and on the disk when it returns."""

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self.path = store_path(annotations)
        with self._explained():
            if not os.path.lexists(self.path):
                with atomically(self.path) as scratch, closing(sqlite3.connect(scratch)) as new:
                    new.executescript(FIRST_TABLES + UPGRADE)
            if not _is_ours(self.path):
                raise InputError(f"{self.path} is not vidtext's file: move it, or choose another output name")
            self._database = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
            (self._version,) = self._database.execute("PRAGMA user_version").fetchone()
        if self._version > VERSION:
            self.close()
            raise InputError(f"{self.path} has format {self._version}, from a newer vidtext: upgrade to read it")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def put(self, key: str, packed: Packed) -> None:
        """In place of whatever the key had."""
        name = _to_bytes(key)
        with self._explained():
            if self._version < VERSION:
                self._database.executescript(UPGRADE)
                self._version = VERSION
            with self._database as database:
                self._delete(name)
                database.execute("INSERT INTO clips VALUES (?, ?, ?, ?)", (name, packed.encoder, *packed.pictures))
                database.execute("INSERT INTO scenes VALUES (?, ?)", (name, packed.statements))
                database.executemany(
                    "INSERT INTO thumbnails VALUES (?, ?, ?)", [(name, *one) for one in packed.jpegs.items()]
                )
                if all(packed.motions):
                    database.execute("INSERT INTO motions VALUES (?, ?, ?)", (name, *packed.motions))
                if packed.fingerprint:
                    database.execute("INSERT INTO fingerprints VALUES (?, ?)", (name, packed.fingerprint))

    def remove(self, keys: Iterable[str]) -> None:
        with self._explained(), self._database:
            for key in keys:
                self._delete(_to_bytes(key))

    def encoders(self) -> dict[str, str | None]:
        """Every stored key, with the name of its embeddings' encoder, or None if it has no embeddings."""
        with self._explained():
            return {_to_text(key): encoder for key, encoder in self._select("key, encoder", "clips")}

    def thumbnails(self, key: str) -> dict[int, bytes]:
        """JPEG files, by part."""
        return dict(self._rows("part, jpeg", "thumbnails", key))

    def statements(self, key: str) -> str | None:
        """As JSON: the `main` one, those of the `scenes`, and those of the timeline's `events`."""
        return next((text for (text,) in self._rows("statements", "scenes", key)), None)

    def all_statements(self) -> Iterator[tuple[str, bytes]]:
        with self._explained():
            yield from ((_to_text(key), text) for key, text in self._select("key, CAST(statements AS BLOB)", "scenes"))

    def fingerprint(self, key: str) -> bytes | None:
        return next((data for (data,) in self._rows("pictures", "fingerprints", key)), None)

    def embeddings(self, key: str, *, motion: bool = False) -> tuple[str, np.ndarray, np.ndarray] | None:
        """One clip's encoder, times and vectors, unless it has none that are whole."""
        columns, table = (
            ("NULL, key, times, vectors", "motions") if motion else ("encoder, key, times, vectors", "clips")
        )
        for encoder, *row in self._rows(columns, table, key):
            if (found := unpack([tuple(row)])).keys:
                return encoder or MOTION_ENCODER, found.seconds, found.vectors
        return None

    def moments(self, encoder: str, width: int | None = None, *, clips_at_once: int = 96) -> Iterator[Moments]:
        """All of one encoder's embeddings, in batches so that memory stays flat."""
        with self._explained():
            if encoder == MOTION_ENCODER:
                cursor = self._select("key, times, vectors", "motions")
            else:
                cursor = self._select("key, times, vectors", "clips", "WHERE encoder = ?", encoder)
            while rows := cursor.fetchmany(clips_at_once):
                yield unpack(rows, width)

    def _rows(self, columns: str, table: str, key: str) -> list[Any]:
        with self._explained():
            return self._select(columns, table, "WHERE key = ?", _to_bytes(key)).fetchall()

    def _select(self, columns: str, table: str, condition: str = "", *values: object) -> sqlite3.Cursor:
        """A table that this version lacks has no rows."""
        if TABLE_VERSIONS[table] > self._version:
            return self._database.execute("SELECT 1 WHERE 0")
        return self._database.execute(f"SELECT {columns} FROM {table} {condition}", values)

    def _delete(self, name: bytes) -> None:
        for table in (table for table, version in TABLE_VERSIONS.items() if version <= self._version):
            self._database.execute(f"DELETE FROM {table} WHERE key = ?", [name])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:  # a full disk, a lock, no permission
            raise InputError(f"{self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged ({error}): delete it and run the same `vidtext annotate` again"
            ) from error


def _is_ours(path: Path) -> bool:
    """Read the header by hand, since merely opening another program's database can change it."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(APPLICATION_ID_BYTES.stop)[APPLICATION_ID_BYTES] == APPLICATION_ID


def _to_bytes(key: str) -> bytes:
    return key.encode(errors="surrogatepass")


def _to_text(key: bytes) -> str:
    return key.decode(errors="surrogatepass")
