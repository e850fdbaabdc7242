"""A record's `annotation` field: the clips' folder, the clip's stamp, and the fingerprint of the run that made it."""

import hashlib
import math
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.core.errors import InputError
from vidtext.video.folders import files_of

DIGESTED_BYTES = 64 << 20  # of a larger clip, the digest covers this much, in blocks that are evenly spread
_BLOCKS, _PAGE_BYTES = 64, 4096
_FLAGS = {"detectors": "--detector", "start_seconds": "--start", "end_seconds": "--end"}
_FIRST_SHIPPED_WEIGHTS = "3c422e1a1df2a77d"  # the first release's records do not say whose their weights are


class Stamp(NamedTuple):
    """Tells whether a clip has changed since it was described."""

    size_bytes: int | None = None
    modified_ns: int | None = None
    digest: str | None = None

    @classmethod
    def in_record(cls, record: dict[str, Any]) -> "Stamp":
        return cls(*map(record.get("annotation", {}).get, cls._fields))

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


def make_fingerprint(options: dict[str, Any], weights: str, *, shipped_weights: bool) -> dict[str, Any]:
    """Two runs with the same fingerprint say the same of a clip. `weights` is the knowledge folder's digest."""
    return {"options": options, "weights": weights, "shipped_weights": shipped_weights, "release": version("vidtext")}


def check_same(made_with: dict[str, Any], fingerprint: dict[str, Any], output: Path) -> None:
    """Refuse what the user changed. What an upgrade changed is no reason to stop."""
    before, now = without_endless(made_with.get("options", {})), fingerprint["options"]
    differences = [
        f"{_FLAGS.get(name, f'--{name}')} was {_shown(before.get(name))} and is now {_shown(now.get(name))}"
        for name in sorted(before.keys() | now.keys())
        if before.get(name) != now.get(name)
    ]
    if differences:
        raise InputError(
            f"{output} was made with other options: {'; '.join(differences)}. Repeat those, or choose a new output"
        )
    were_shipped = made_with.get("shipped_weights") or made_with.get("weights") == _FIRST_SHIPPED_WEIGHTS
    if made_with.get("weights") != fingerprint["weights"] and not (were_shipped and fingerprint["shipped_weights"]):
        cure = "Leave out --knowledge" if were_shipped else "Give the same --knowledge as before"
        raise InputError(f"{output} was made with other weights. {cure}, or choose a new output")


def is_current(made_with: dict[str, Any], fingerprint: dict[str, Any]) -> bool:
    """False if another release made the record, so that this one might say something else."""
    return all(made_with.get(name) == fingerprint[name] for name in ("release", "weights"))


def without_endless(options: dict[str, Any]) -> dict[str, Any]:
    """An end at infinity is the same as none, and JSON cannot hold it."""
    return {name: value for name, value in options.items() if name != "end_seconds" or value != math.inf}


def as_valid_json(note: dict[str, Any]) -> dict[str, Any]:
    """The first release noted `--end inf` as Infinity, which is not JSON."""
    return note | {"options": without_endless(note.get("options", {}))}


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "not given" if value is None else "given" if value is True else str(value)
