"""The user's cache, and writes that are whole or absent."""

import errno
import hashlib
import itertools
import os
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

TEMPORARY_PREFIX = ".vidtext-"
MAX_SUFFIX_CHARACTERS, MAX_NAME_BYTES = 16, 255
_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
_SYSTEM_NAMES = ("thumbs.db", "desktop.ini", "@eadir")
_LINUX_ACL = "system.posix_acl_access"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, which VIDTEXT_CACHE moves. It may not exist yet."""
    return Path(os.environ.get("VIDTEXT_CACHE") or platformdirs.user_cache_dir("vidtext"), *parts)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folded(name: str) -> str:
    """Names that fold alike are one name on the usual disks of macOS, which ignore case and Unicode form."""
    return unicodedata.normalize("NFD", name).casefold()


def fitting_name(stem: str, suffix: str = "") -> str:
    """A name that is short enough for a disk. If the stem must be cut, its digest keeps the name apart from others."""
    if len(os.fsencode(stem + suffix)) <= MAX_NAME_BYTES:
        return stem + suffix
    ending = f"~{hashlib.sha256(os.fsencode(stem)).hexdigest()[:8]}{suffix}"
    return os.fsencode(stem)[: MAX_NAME_BYTES - len(os.fsencode(ending))].decode(errors="ignore") + ending


def visible_files(folder: Path) -> list[Path]:
    """At any depth, without what is hidden or what a file manager leaves, such as .git, .DS_Store and Thumbs.db."""
    entries = (one for one in folder.iterdir() if one.name[0] != "." and one.name.lower() not in _SYSTEM_NAMES)
    return [file for one in entries for file in (visible_files(one) if _is_folder(one) else [one])]


@contextmanager
def atomically(target: Path, *, refill: bool = False) -> Iterator[Path]:
    """Give a path at which to make a file or a new folder; it becomes `target` if the block succeeds.

    It gets the permissions of what it replaces. The path is in a folder of its own on the target's disk, which the
    block may use for other scratch files. Writers of one target take turns, so each removes what a killed one left.
    With `refill`, a folder at `target` stays, since a shell may be in it, and its visible files are replaced.
    """
    stem = TEMPORARY_PREFIX + hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]
    refill = refill and target.is_dir()
    workspace = (target if refill else target.parent) / f"{stem}.partial"
    partial = workspace / f"new{target.suffix[:MAX_SUFFIX_CHARACTERS]}"  # NumPy and Matplotlib go by the suffix
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with writing(target), _locked(target.parent / f"{stem}.lock"), _cleared(workspace):
            workspace.mkdir()
            if target.exists():  # it may be private. On Windows, mkdir's `mode` would stay with what is made inside
                workspace.chmod(workspace.stat().st_mode & ~0o077)
            yield partial
            _keep_permissions(target, partial)
            if refill:
                _refill(target, partial)
            else:
                partial.replace(target)
    except OSError as error:
        if stem not in f"{error.filename} {error.filename2}":
            raise
        raise OSError(error.errno, error.strerror, str(target)) from error


def is_stream(output: str | os.PathLike[str]) -> bool:
    """Whether it names standard output, a pipe or a device, which can be written to but not replaced."""
    path = Path(output)
    with suppress(OSError):
        return os.fspath(output) in _STANDARD_OUTPUT or path.is_fifo() or path.is_char_device()
    return False


@contextmanager
def into_stream(output: str | os.PathLike[str], suffix: str) -> Iterator[Path]:
    """As `atomically`, for a stream: the file is made in the cache, and sent if the block succeeds."""
    with ExitStack() as stack:
        yield (scratch := stack.enter_context(scratch_folder()) / f"new{suffix}")
        stack.enter_context(writing(os.fspath(output)))
        if os.fspath(output) in _STANDARD_OUTPUT:
            sys.stdout.flush()
            stream = sys.stdout.buffer
        else:
            stream = stack.enter_context(Path(output).open("wb"))
        shutil.copyfileobj(stack.enter_context(scratch.open("rb")), stream)
        stream.flush()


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


def _keep_permissions(old: Path, new: Path) -> None:
    """The owner, group, access list and mode of `old`, and of each file in it, as far as this user and disk allow."""
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    for inside in new.iterdir() if new.is_dir() else ():
        _keep_permissions(old / inside.name, inside)
    status = old.stat()
    if sys.platform != "win32":
        for owner in (-1, status.st_uid):  # only root may set the owner, but any member may set the group
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(new, _LINUX_ACL, os.getxattr(old, _LINUX_ACL))
    with suppress(OSError):
        shutil.copymode(old, new)


def _refill(folder: Path, new: Path) -> None:
    """All the old files go first, so that a stop never leaves a mix of old and new."""
    for file in (old := visible_files(folder)):
        file.unlink()
    for file in visible_files(new):
        (moved := folder / file.relative_to(new)).parent.mkdir(parents=True, exist_ok=True)
        file.replace(moved)
    for parent in sorted({one for file in old for one in file.relative_to(folder).parents[:-1]}, reverse=True):
        with suppress(OSError):  # it is not empty
            (folder / parent).rmdir()


@contextmanager
def _locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    if os.name != "nt":
        path.open("ab").close()  # where no file can be made, as in /proc, filelock would try for ever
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


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _remove(path: Path) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
