"""Keeps each prepared model in the user's cache, and makes it again if it is missing or damaged."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import xxhash
from filelock import FileLock

from vidtext.core.files import atomically, cache_folder
from vidtext.models.hub import Repository

log = logging.getLogger(__name__)

CHECKSUMS = "checksums.json"


def prepared(model: str, recipe: str, build: Callable[[Repository, Path], None], *, copy: Path | None = None) -> Path:
    """The cache folder that `build(repository, new_folder)` fills from a hub model or a model folder.

    `recipe` names what `build` makes; change it when `build` changes, and the model is prepared again.
    `copy` is a folder with the hub model's files, which saves the download.
    """
    name = model
    if Path(model).is_dir():
        files = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in sorted(Path(model).iterdir())]
        name = f"{Path(model).resolve().name}-{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
    name = re.sub(r"(@[0-9a-f]{8})[0-9a-f]{32}$", r"\1", name)  # Windows limits a path to 260 characters
    name = re.sub(r"[^\w.-]", "-", name)
    folder = cache_folder("models", f"{name}-{recipe}")
    if _is_intact(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{name}.lock")):  # a model's recipes may share downloads
        if _is_intact(folder):  # another process made it while this one waited
            return folder
        if folder.exists():
            log.warning("%s is damaged; preparing it again", folder)
            (shutil.rmtree if folder.is_dir() else Path.unlink)(folder)
        else:
            log.warning("fetching and preparing %s (%s); this happens once", model.partition("@")[0], recipe)
        with Repository(copy or model) as repository, atomically(folder) as scratch:
            scratch.mkdir()
            build(repository, scratch)
            checksums = {file.name: _checksum(file) for file in scratch.iterdir()}
            (scratch / CHECKSUMS).write_text(json.dumps(checksums), encoding="utf-8")
    return folder


def _is_intact(folder: Path) -> bool:
    """Every byte is read on every load: damaged weights still run, and give confident nonsense."""
    try:
        checksums = json.loads((folder / CHECKSUMS).read_bytes())
        if not checksums or not isinstance(checksums, dict):
            return False
        files = {file.name for file in folder.iterdir() if file.is_file()}
        return all(name in files and _checksum(folder / name) == value for name, value in checksums.items())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, RecursionError, ValueError):
        return False


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
