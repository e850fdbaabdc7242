"""The user's cache, and writes that are whole or absent."""

import errno
import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

TEMPORARY_PREFIX = ".vidtext-"
MAX_SUFFIX_CHARACTERS = 16
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, which VIDTEXT_CACHE moves. It may not exist yet."""
    return Path(os.environ.get("VIDTEXT_CACHE") or platformdirs.user_cache_dir("vidtext"), *parts)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Give a path at which to make a file or a new folder; it becomes `target` if the block succeeds.

    Writers of one target take turns at one path, so each removes what a killed one left.
    """
    stem = TEMPORARY_PREFIX + hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]
    # NumPy and Matplotlib go by the suffix.
    partial = target.parent / f"{stem}.partial{target.suffix[:MAX_SUFFIX_CHARACTERS]}"
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with writing(target), _locked(target.parent / f"{stem}.lock"), _cleared(partial):
            yield partial
            partial.replace(target)
    except OSError as error:
        if stem not in f"{error.filename} {error.filename2}":
            raise
        raise OSError(error.errno, error.strerror, str(target)) from error


@contextmanager
def writing(target: str | Path) -> Iterator[None]:
    """Name the target if there is no room for it: the system's error names no file."""
    try:
        yield
    except OSError as error:
        if error.filename or error.errno not in _NO_ROOM:
            raise
        raise OSError(error.errno, error.strerror, str(target)) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder in the cache. It is the first one not in use, so a killed run's is removed by the next."""
    cache_folder("scratch").mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for number in itertools.count():
            folder = cache_folder("scratch", str(number))
            with suppress(Timeout):
                stack.enter_context(_locked(folder.with_suffix(".lock"), wait=False))
                break
        with writing(folder), _cleared(folder):
            folder.mkdir()
            yield folder


@contextmanager
def _locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    with FileLock(path, timeout=-1 if wait else 0):
        try:
            yield
        finally:
            if os.name != "nt":  # there, filelock removes it
                path.unlink(missing_ok=True)  # while it is held, which a waiting writer notices


@contextmanager
def _cleared(path: Path) -> Iterator[None]:
    """Nothing is at the path before the block, or after it."""
    _remove(path)
    try:
        yield
    finally:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
