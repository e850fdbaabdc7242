"""Lets `export` replace what it wrote before, and nothing else."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vidtext.core.errors import InputError
from vidtext.core.files import atomically, fitting_name, visible_files


def is_replaceable(target: Path) -> bool:
    if not os.path.lexists(target) or (target.is_dir() and not visible_files(target)):
        return True
    receipt = _receipt_file(target)
    return receipt.is_file() and _state(target) in receipt.read_text(encoding="ascii", errors="replace").split()


def check_replaceable(target: Path) -> None:
    if not is_replaceable(target):
        raise InputError(f"{target} exists, and is not as `vidtext export` left it; move it, or choose another name")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """As `atomically`, for a file or a folder. A hidden file beside it notes the names, sizes and times in it."""
    with atomically(target, refill=True) as scratch:
        yield scratch
        check_replaceable(target)
        with _receipt_file(target).open("a", encoding="ascii") as receipt:
            print(_state(scratch), file=receipt)
        if scratch.is_dir() and target.is_file():
            target.unlink()


def _receipt_file(target: Path) -> Path:
    return target.with_name(fitting_name(f".{target.name}", ".exported"))


def _state(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(visible_files(path)) if path.is_dir() else [path]:
        status = file.lstat()
        digest.update(os.fsencode(f"{file.relative_to(path)}/{status.st_size}/{status.st_mtime_ns}\n"))
    return digest.hexdigest()[:32]
