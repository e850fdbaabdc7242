"""Keeps a language model's answers, so that an interrupted run resumes. A damaged one counts as absent."""

import sqlite3
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from vidtext.errors import ModelError

TABLES = """
CREATE TABLE IF NOT EXISTS blanks (prompt TEXT PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS checksums (prompt TEXT PRIMARY KEY, crc32 INTEGER);
"""
ZEROS = bytes(8)  # no model gives four zeros in a row


class AnswerCache:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, prompts: Collection[str]) -> dict[str, bytes]:
        """The sound answers that it has to these prompts."""
        wanted = {prompt.encode(): prompt for prompt in prompts}
        with self._opened() as store:
            store.text_factory = bytes  # a damaged prompt may not decode
            try:
                store.executescript(TABLES)
                if store.execute("PRAGMA integrity_check(1)").fetchone() == (b"ok",):
                    rows = store.execute("SELECT prompt, vector, crc32 FROM blanks LEFT JOIN checksums USING (prompt)")
                    return {wanted[key]: data for key, data, crc32 in rows if key in wanted and _is_sound(data, crc32)}
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                    raise
        self._path.unlink()
        return {}

    def add(self, answers: Mapping[str, bytes]) -> None:
        with self._opened() as store, store:
            store.executescript(TABLES)
            store.executemany("INSERT OR REPLACE INTO blanks VALUES (?, ?)", answers.items())
            checksums = ((prompt, zlib.crc32(data)) for prompt, data in answers.items())
            store.executemany("INSERT OR REPLACE INTO checksums VALUES (?, ?)", checksums)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as store:
                yield store
        except sqlite3.Error as error:
            raise ModelError(f"{self._path}: {error}") from error


def _is_sound(data: object, crc32: int | None) -> bool:
    if not isinstance(data, bytes) or not data:
        return False
    return ZEROS not in data if crc32 is None else zlib.crc32(data) == crc32
