"""The file beside an annotation file that holds each clip's embeddings and thumbnails."""

import io
import os
import sqlite3
import statistics
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from vidtext.core.description import Description
from vidtext.core.errors import InputError
from vidtext.core.files import atomically
from vidtext.core.thumbnails import to_jpeg
from vidtext.models.siglip.model import NAME as SEARCH_ENCODER

VERSION = 1
APPLICATION_ID = b"vtxt"
APPLICATION_ID_BYTES = slice(68, 72)  # where SQLite's header keeps it
LOCK_WAIT_SECONDS = 120
TIME_TYPE = np.dtype("<f8")
VECTOR_TYPE = np.dtype("<f2")
LENGTH_TOLERANCE = 0.01  # of a unit vector's square; rounding to 16 bits moves it by 0.001 at most

# A key is bytes because a file name need not be valid text.
# A thumbnail's part is 0 for the whole clip and n for the nth event of its timeline.
TABLES = f"""
    PRAGMA page_size = 16384;
    PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};
    PRAGMA user_version = {VERSION};
    CREATE TABLE clips (key BLOB PRIMARY KEY, encoder TEXT, times BLOB NOT NULL, vectors BLOB NOT NULL);
    CREATE TABLE thumbnails (key BLOB, part INTEGER, jpeg BLOB NOT NULL, PRIMARY KEY (key, part));
"""


class Moments(NamedTuple):
    """The embeddings of several clips, end to end: clip `i` has `counts[i]` rows. The `damaged` have none."""

    keys: list[str]
    counts: np.ndarray
    seconds: np.ndarray
    vectors: np.ndarray
    damaged: list[str]


def pack(description: Description) -> bytes:
    """What `MomentStore.put` takes. Of several encoders' embeddings, it keeps search's, or else the first's."""
    encoders = [embedding.encoder for embedding in description.embeddings]
    encoder = SEARCH_ENCODER if SEARCH_ENCODER in encoders else next(iter(encoders), "")
    embeddings = [embedding for embedding in description.embeddings if embedding.encoder == encoder]
    jpegs = [
        max(map(to_jpeg, statement.thumbnails), key=len, default=b"")  # a blurred frame makes a smaller file
        for statement in (description, *(description.timeline or ()))
    ]
    packed = io.BytesIO()
    np.savez(
        packed,
        encoder=encoder,
        times=np.array([embedding.seconds for embedding in embeddings], TIME_TYPE),
        vectors=np.array([embedding.vector for embedding in embeddings], VECTOR_TYPE),
        jpegs=np.frombuffer(b"".join(jpegs), np.uint8),
        jpeg_ends=np.cumsum([len(jpeg) for jpeg in jpegs]),
    )
    return packed.getvalue()


def store_path(annotations: str | os.PathLike[str]) -> Path:
    return Path(f"{os.fspath(annotations)}.moments")


class MomentStore:
    """An SQLite file, made if absent. Each change is whole or absent, and on the disk when it returns."""

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self.path = store_path(annotations)
        with self._explained():
            if not os.path.lexists(self.path):
                with atomically(self.path) as scratch, closing(sqlite3.connect(scratch)) as new:
                    new.executescript(TABLES)
            if not _is_ours(self.path):
                raise InputError(f"{self.path} is not vidtext's file: move it, or choose another output name")
            self._database = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            self.close()
            raise InputError(f"{self.path} has format {version}, from a newer vidtext: upgrade to read it")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def put(self, key: str, packed: bytes) -> None:
        """Store what `pack` made, in place of whatever the key had."""
        name, arrays = _to_bytes(key), np.load(io.BytesIO(packed))
        clip = (name, str(arrays["encoder"]) or None, arrays["times"].tobytes(), arrays["vectors"].tobytes())
        jpegs = np.split(arrays["jpegs"], arrays["jpeg_ends"][:-1])
        with self._explained(), self._database:
            self._delete(name)
            self._database.execute("INSERT INTO clips VALUES (?, ?, ?, ?)", clip)
            self._database.executemany(
                "INSERT INTO thumbnails VALUES (?, ?, ?)",
                [(name, part, jpeg.tobytes()) for part, jpeg in enumerate(jpegs) if jpeg.size],
            )

    def remove(self, keys: Iterable[str]) -> None:
        with self._explained(), self._database:
            for key in keys:
                self._delete(_to_bytes(key))

    def encoders(self) -> dict[str, str | None]:
        """Every stored key, with the name of its embeddings' encoder, or None if it has no embeddings."""
        with self._explained():
            rows = self._database.execute("SELECT key, encoder FROM clips")
            return {_to_text(key): encoder for key, encoder in rows}

    def thumbnails(self, key: str) -> dict[int, bytes]:
        """JPEG files: 0 is the clip's, and n is that of the nth event of its timeline."""
        with self._explained():
            query = "SELECT part, jpeg FROM thumbnails WHERE key = ?"
            return dict(self._database.execute(query, [_to_bytes(key)]))

    def moments(self, encoder: str, *, clips_at_once: int = 128) -> Iterator[Moments]:
        """All of one encoder's embeddings, in batches so that memory stays flat."""
        with self._explained():
            cursor = self._database.execute("SELECT key, times, vectors FROM clips WHERE encoder = ?", [encoder])
            while rows := cursor.fetchmany(clips_at_once):
                yield _unpack(rows)

    def _delete(self, name: bytes) -> None:
        self._database.execute("DELETE FROM clips WHERE key = ?", [name])
        self._database.execute("DELETE FROM thumbnails WHERE key = ?", [name])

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


def _unpack(rows: list[tuple[bytes, bytes, bytes]]) -> Moments:
    """A clip is whole if it has a time for each vector, and each is a unit vector as wide as the other clips'."""
    shapes = [(len(times) / TIME_TYPE.itemsize, len(vectors) / VECTOR_TYPE.itemsize) for _, times, vectors in rows]
    width = statistics.mode([int(size / count) for count, size in shapes if count] or [0])
    fitting = [
        row
        for row, (count, size) in zip(rows, shapes, strict=True)
        if size and count.is_integer() and size == count * width
    ]
    counts = np.array([len(times) // TIME_TYPE.itemsize for _, times, _ in fitting], int)
    seconds = np.frombuffer(b"".join(times for _, times, _ in fitting), TIME_TYPE)
    numbers = np.frombuffer(b"".join(vectors for _, _, vectors in fitting), VECTOR_TYPE)
    owners = np.repeat(np.arange(len(fitting)), counts)
    with np.errstate(all="ignore"):
        vectors = numbers.astype(np.float32).reshape(len(seconds), width)
        sound = np.isfinite(seconds) & (abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < LENGTH_TOLERANCE)
    whole = np.bincount(owners[~sound], minlength=len(fitting)) == 0
    keys = [_to_text(row[0]) for row, is_whole in zip(fitting, whole, strict=True) if is_whole]
    damaged = sorted({_to_text(row[0]) for row in rows}.difference(keys))
    return Moments(keys, counts[whole], seconds[whole[owners]], vectors[whole[owners]], damaged)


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
