"""How clips are described, and a note of it that tells whether two runs would agree."""

import hashlib
import inspect
import os
from collections.abc import Iterator, KeysView
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vidtext.describer import Describer
from vidtext.errors import InputError
from vidtext.knowledge import DEFAULT_FOLDER
from vidtext.registry import name_of

_SPEED_ONLY = ("device", "threads")
_FLAGS = {"detectors": "--detector", "start_seconds": "--start", "end_seconds": "--end"}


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
        listed = {name: _settled(value) for name, value in options.items()}
        chosen = {name: value for name, value in listed.items() if value not in (known[name], [], ())}
        return cls(*({name: chosen[name] for name in names if name in chosen} for names in (setup, request)))

    def fingerprint(self) -> dict[str, Any]:
        """Files count by their contents, so they can be moved but not changed."""
        options = (self.setup | self.request).items()
        noted = {name: _identity(value) for name, value in options if name not in (*_SPEED_ONLY, "knowledge")}
        return {"options": noted, "weights": _digest(Path(self.setup.get("knowledge") or DEFAULT_FOLDER))}


def check_same(made_with: dict[str, Any], fingerprint: dict[str, Any], output: Path) -> None:
    before, now = made_with.get("options", {}), fingerprint["options"]
    differences = [
        f"{_FLAGS.get(name, f'--{name}')} was {_shown(before.get(name))} and is now {_shown(now.get(name))}"
        for name in sorted(before.keys() | now.keys())
        if before.get(name) != now.get(name)
    ]
    if differences:
        raise InputError(
            f"{output} was made with other options: {'; '.join(differences)}. Repeat those, or choose a new output"
        )
    if made_with.get("weights") != fingerprint["weights"]:
        raise InputError(
            f"{output} was made with other weights (another --knowledge, or another release's). "
            "Use those weights, or choose a new output"
        )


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
