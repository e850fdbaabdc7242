"""How clips are described, and a note of it that tells whether two runs would agree."""

import hashlib
import inspect
import math
import os
from collections.abc import Iterator, KeysView
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from vidtext.core.errors import InputError
from vidtext.describer import Describer
from vidtext.detection.registry import name_of
from vidtext.knowledge import DEFAULT_FOLDER

_SPEED_ONLY = ("device", "threads")
_FLAGS = {"detectors": "--detector", "start_seconds": "--start", "end_seconds": "--end"}
_FIRST_SHIPPED_WEIGHTS = "3c422e1a1df2a77d"  # the first release's records do not say whose their weights are


@dataclass(frozen=True)
class Recipe:
    setup: dict[str, Any]  # the keyword arguments of Describer
    request: dict[str, Any]  # and those of its `describe`

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        """Options left at their defaults are dropped, so that a release can add one and still resume."""
        setup, request = (inspect.signature(call).parameters for call in (Describer, Describer.describe))
        known = {name: value.default for name, value in (*setup.items(), *request.items())}
        if unknown := options.keys() - (known.keys() - {"self", "source"}):
            raise TypeError(f"annotate() got an unexpected keyword argument {min(unknown)!r}")
        listed = {name: _settled(value) for name, value in without_endless(options).items()}
        chosen = {name: value for name, value in listed.items() if value not in (known[name], [], ())}
        return cls(*({name: chosen[name] for name in names if name in chosen} for names in (setup, request)))

    def fingerprint(self) -> dict[str, Any]:
        """Files count by their contents, so they can be moved but not changed."""
        options = (self.setup | self.request).items()
        noted = {name: _identity(value) for name, value in options if name not in (*_SPEED_ONLY, "knowledge")}
        shipped = _digest(DEFAULT_FOLDER)
        weights = _digest(Path(own)) if (own := self.setup.get("knowledge")) else shipped
        return {
            "options": noted,
            "weights": weights,
            "shipped_weights": weights == shipped,
            "release": version("vidtext"),
        }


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


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _settled(value: Any) -> Any:
    """Labels may come as any iterable, but each worker needs them, and in the same order."""
    if isinstance(value, set | frozenset):
        return sorted(value)
    return list(value) if isinstance(value, Iterator | KeysView) else value


def _identity(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_identity(item) for item in value]
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        if os.path.isfile(text):  # noqa: PTH113 (Path.is_file can raise)
            return f"a file with digest {_digest(Path(text))}"
        name, _, model = text.partition(":")
        if model and os.path.exists(model):  # noqa: PTH110
            return f"{name} with digest {_digest(Path(model))}"
        return text
    if isinstance(value, bool | int | float):
        return value
    return name_of(value)


def _digest(path: Path) -> str:
    """Of a file, or of the data files in a folder."""
    if not path.is_dir():
        return file_sha256(path)[:16] if path.is_file() else "missing"
    files = (file for file in sorted(path.rglob("*")) if file.is_file())
    data = (file for file in files if file.suffix not in (".py", ".pyc", ".md", ".typed") and file.name[0] != ".")
    return hashlib.sha256("".join(map(file_sha256, data)).encode()).hexdigest()[:16]


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "not given" if value is None else "given" if value is True else str(value)
