"""Keeps the vectors of texts in the user's cache, so that a stopped or repeated job does not compute them again."""

import logging
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from tqdm import tqdm

from vidtext.core.errors import InputError
from vidtext.core.files import cache_folder

log = logging.getLogger(__name__)

Compute = Callable[[Sequence[str]], np.ndarray]


def cached_vectors(
    name: str, texts: Sequence[str], compute: Compute, *, batch_size: int, progress: bool = False
) -> np.ndarray:
    """A float16 row for each text. `name` stands for `compute`. Whatever is damaged is computed again."""
    path = cache_folder("vectors", f"{name}.sqlite")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return _through_cache(path, texts, compute, batch_size, progress)
    except sqlite3.DatabaseError:
        log.warning("%s is damaged; making it again", path)
        path.unlink()
        return _through_cache(path, texts, compute, batch_size, progress)


def _through_cache(path: Path, texts: Sequence[str], compute: Compute, batch_size: int, progress: bool) -> np.ndarray:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)")
            vectors = {text: _look_up(cache, _key(text)) for text in dict.fromkeys(texts)}
            missing = sorted((text for text in vectors if not vectors[text]), key=len)  # alike lengths pad less
            with tqdm(total=len(missing), desc="embedding", unit=" texts", disable=None if progress else True) as bar:
                for start in range(0, len(missing), batch_size):
                    batch = missing[start : start + batch_size]
                    vectors.update(zip(batch, map(np.ndarray.tobytes, compute(batch).astype("<f2")), strict=True))
                    rows = [(_key(text), vectors[text], zlib.crc32(_key(text) + vectors[text])) for text in batch]
                    with cache:
                        cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                    bar.update(len(batch))
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:  # a table that is not as it was made
            raise
        raise InputError(f"{path}: {error}") from error  # a full disk, a lock, no permission
    return np.frombuffer(b"".join(vectors[text] for text in texts), "<f2").reshape(len(texts), -1 if texts else 0)


def _look_up(cache: sqlite3.Connection, key: bytes) -> bytes:
    query = "SELECT CAST(vector AS BLOB), checksum FROM vectors WHERE text = ?"
    vector, checksum = cache.execute(query, [key]).fetchone() or (None, None)
    return vector if vector and zlib.crc32(key + vector) == checksum else b""


def _key(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
