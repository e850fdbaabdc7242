"""A clip's size, time and digest, which tell whether it has changed since it was described."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from vidtext.collection.store.records import Record, note_of
from vidtext.video.folders import files_of

DIGESTED_BYTES = 64 << 20  # of a larger clip, the digest covers this much, in blocks that are evenly spread
_BLOCKS, _PAGE_BYTES = 64, 4096


class Stamp(NamedTuple):
    size_bytes: int | None = None
    modified_ns: int | None = None
    digest: str | None = None

    @classmethod
    def in_record(cls, record: Record) -> "Stamp":
        return cls(*map(note_of(record).get, cls._fields))

    def has_same_contents(self, other: "Stamp") -> bool:
        return (self.size_bytes, self.digest) == (other.size_bytes, other.digest)


def stamp_of(clip: Path, earlier: Stamp | None = None) -> Stamp:
    """It covers all the clip's files. If the size and time are as in the `earlier` stamp, no file is read."""
    files = {file: file.stat() for file in files_of(clip)}
    size_bytes, modified_ns = sum(one.st_size for one in files.values()), max(one.st_mtime_ns for one in files.values())
    if earlier and earlier[:2] == (size_bytes, modified_ns):
        return earlier
    digest, block_bytes = hashlib.sha256(), max(_PAGE_BYTES, DIGESTED_BYTES // _BLOCKS // len(files))
    for file, status in files.items():
        if status.st_size:  # a pipe has none, and opening it would wait for a writer
            with file.open("rb") as opened:
                for offset_bytes in range(0, status.st_size, max(block_bytes, status.st_size // _BLOCKS)):
                    opened.seek(offset_bytes)
                    digest.update(opened.read(block_bytes))
    return Stamp(size_bytes, modified_ns, digest.hexdigest()[:32])
