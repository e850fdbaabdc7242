"""The file beside an annotation file that holds each clip's embeddings, scenes, fingerprint and thumbnails."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Set
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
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
CLIPS_PER_BATCH = 96
ROWS_PER_LOOKUP = 8  # a scan passes over about this many rows in the time that one takes to find by its key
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
    """One clip's rows, ready to store. `pictures` and `motions` are each the embeddings' times and their vectors."""

    encoder: str | None
    pictures: tuple[bytes, bytes]
    motions: tuple[bytes, bytes]
    statements: str
    fingerprint: bytes | None
    jpegs: dict[int, bytes]


class ClipEmbeddings(NamedTuple):
    path: str
    encoder: str
    seconds: np.ndarray
    vectors: np.ndarray  # float32, with a unit row for each of `seconds`


def store_path(annotations: str | os.PathLike[str]) -> Path:
    return Path(f"{os.fspath(annotations)}.moments")


class MomentStore:
    """An SQLite file. Each change is whole or absent, and on the disk when it returns."""

    def __init__(self, annotations: str | os.PathLike[str], *, create: bool = True) -> None:
        """Unless it is to be created, a file that is absent reads as an empty store."""
        self.path = store_path(annotations)
        self.exists = create or self.path.exists()
        with self._naming_errors():
            if create and not os.path.lexists(self.path):
                with atomically(self.path) as scratch, closing(sqlite3.connect(scratch)) as new:
                    new.executescript(FIRST_TABLES + UPGRADE)
            if self.exists and not _has_vidtext_header(self.path):
                raise InputError(f"{self.path} is not vidtext's file: move it, or choose another output name")
            file = self.path if self.exists else ":memory:"
            self._database = sqlite3.connect(file, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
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

    def check_exists(self) -> None:
        if not self.exists:
            raise InputError(f"{self.path} is missing; the same `vidtext annotate` command makes it again")

    def put(self, key: str, packed: Packed) -> None:
        """Replaces whatever was stored for this clip."""
        name = to_key(key)
        with self._naming_errors():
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
        with self._naming_errors(), self._database:
            for key in keys:
                self._delete(to_key(key))

    def encoders(self) -> dict[str, str | None]:
        """Every stored key, with the name of its embeddings' encoder, or None if it has no embeddings."""
        with self._naming_errors():
            return {to_path(key): encoder for key, encoder in self._select("key, encoder", "clips")}

    def thumbnails(self, key: str) -> dict[int, bytes]:
        """JPEG files, by part."""
        return dict(self._rows("part, jpeg", "thumbnails", key))

    def statements(self, key: str) -> str | None:
        """As JSON: the `main` one, those of the `scenes`, and those of the timeline's `events`."""
        return next((text for (text,) in self._rows("statements", "scenes", key)), None)

    def fingerprint(self, key: str) -> bytes | None:
        return next((data for (data,) in self._rows("pictures", "fingerprints", key)), None)

    def embeddings(self, key: str, *, motion: bool = False) -> ClipEmbeddings | None:
        """None if the clip has none, or they are damaged."""
        encoder_column, table = ("NULL", "motions") if motion else ("encoder", "clips")
        for encoder, *row in self._rows(f"{encoder_column}, key, times, vectors", table, key):
            if (found := unpack([tuple(row)])).keys:
                return ClipEmbeddings(key, encoder or MOTION_ENCODER, found.seconds, found.vectors)
        return None

    def moments(self, encoder: str, width: int | None = None, keys: Set[bytes] | None = None) -> Iterator[Moments]:
        """One encoder's embeddings, of all the clips or of these, in batches so that memory stays flat."""
        table, where = ("motions", "WHERE ? NOT NULL") if encoder == MOTION_ENCODER else ("clips", "WHERE encoder = ?")
        select = partial(self._select, "key, times, vectors", table)
        with self._naming_errors():
            (count,) = self._select("max(rowid)", table).fetchone() or [0]
            if keys is not None and len(keys) * ROWS_PER_LOOKUP < (count or 0):
                rows: Iterator[Any] = (
                    row for key in sorted(keys) for row in select(f"{where} AND key = ?", encoder, key)
                )
            else:
                rows = (
                    select(where, encoder)
                    if keys is None
                    else (row for row in select(where, encoder) if row[0] in keys)
                )
            while batch := list(islice(rows, CLIPS_PER_BATCH)):
                yield unpack(batch, width)

    def _rows(self, columns: str, table: str, key: str) -> list[Any]:
        with self._naming_errors():
            return self._select(columns, table, "WHERE key = ?", to_key(key)).fetchall()

    def _select(self, columns: str, table: str, condition: str = "", *values: object) -> sqlite3.Cursor:
        """A table that this version lacks has no rows."""
        if TABLE_VERSIONS[table] > self._version:
            return self._database.execute("SELECT 1 WHERE 0")
        return self._database.execute(f"SELECT {columns} FROM {table} {condition}", values)

    def _delete(self, name: bytes) -> None:
        for table in (table for table, version in TABLE_VERSIONS.items() if version <= self._version):
            self._database.execute(f"DELETE FROM {table} WHERE key = ?", [name])

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:  # a full disk, a lock, no permission
            raise InputError(f"{self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged ({error}): delete it and run the same `vidtext annotate` again"
            ) from error


def _has_vidtext_header(path: Path) -> bool:
    """Read the header by hand, since merely opening another program's database can change it."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(APPLICATION_ID_BYTES.stop)[APPLICATION_ID_BYTES] == APPLICATION_ID


def to_key(path: str) -> bytes:
    return path.encode(errors="surrogatepass")


def to_path(key: bytes) -> str:
    return key.decode(errors="surrogatepass")
