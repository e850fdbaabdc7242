"""The file that `vidtext train` writes: a versioned JSON header and plain arrays, in NumPy's zip format."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from vidtext.core.errors import InputError, ModelError
from vidtext.core.files import atomically

FORMAT_VERSION = 1
_HEADER = "vidtext.json"
ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, TypeError, ValueError)


def detector_for(path: Path) -> str | None:
    """The name of the detector that runs this file, or None if `vidtext train` did not write it."""
    try:
        return _read_header(path)["detector"] if path.is_file() else None
    except ARCHIVE_DAMAGE:
        return None


def check_replaceable(path: Path) -> None:
    if path.exists() and detector_for(path) is None:
        raise InputError(f"{path}: exists and is not a vidtext model; choose another name")


def save(path: Path, detector: str, fields: dict[str, Any]) -> None:
    """Each field is an array, or else something that JSON can hold."""
    check_replaceable(path)
    arrays: dict[str, Any] = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    plain = {name: value for name, value in fields.items() if name not in arrays}
    header = {"format": FORMAT_VERSION, "detector": detector, "fields": plain}
    with atomically(path) as scratch:
        with scratch.open("wb") as file:
            np.savez_compressed(file, **arrays)
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=1))


def load(path: Path, detector: str, build: Any) -> Any:
    """Call `build` with the saved fields as keywords. It raises ValueError if they do not fit together."""
    if not path.is_file():
        raise ModelError(f"{path}: no such model file")
    try:
        header = _read_header(path)
        if header["format"] > FORMAT_VERSION:
            raise ModelError(
                f"{path}: has format {header['format']}, and this vidtext reads up to {FORMAT_VERSION}; upgrade vidtext"
            )
        if header["detector"] != detector:
            raise ModelError(f"{path}: is for the detector {header['detector']}, not {detector}")
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: archive[name] for name in archive if name != _HEADER}
        return build(**header["fields"], **arrays)
    except ARCHIVE_DAMAGE as error:
        raise ModelError(f"{path}: not a model from `vidtext train`, or damaged") from error


def _read_header(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read(_HEADER))
