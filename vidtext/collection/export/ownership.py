"""Lets `export` replace what it wrote before, and nothing else."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vidtext.core.errors import InputError
from vidtext.core.files import atomically


def check_replaceable(target: Path) -> None:
    if not os.path.lexists(target) or (target.is_dir() and not any(target.iterdir())):
        return
    receipt = _receipt_file(target)
    if not (receipt.is_file() and _state(target) in receipt.read_text(encoding="ascii", errors="replace").split()):
        raise InputError(f"{target} exists, and is not as `vidtext export` left it; move it, or choose another name")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """As `atomically`, for a file or a folder. A hidden file beside it notes the names, sizes and times in it."""
    with atomically(target) as scratch:
        yield scratch
        check_replaceable(target)
        with _receipt_file(target).open("a", encoding="ascii") as receipt:
            print(_state(scratch), file=receipt)
        if target.is_dir():
            shutil.rmtree(target)
        elif scratch.is_dir():
            target.unlink(missing_ok=True)


def _receipt_file(target: Path) -> Path:
    return target.with_name(f".{target.name}.exported")


def _state(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(one for one in (path.rglob("*") if path.is_dir() else [path]) if not one.is_dir()):
        status = file.lstat()
        digest.update(os.fsencode(f"{file.relative_to(path)}/{status.st_size}/{status.st_mtime_ns}\n"))
    return digest.hexdigest()[:32]
