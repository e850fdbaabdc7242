"""How clips are described, and what each record notes of that."""

import hashlib
import inspect
import os
from collections.abc import Iterator, KeysView
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vidtext.collection.store.provenance import make_provenance, without_infinite_end
from vidtext.core.files import file_sha256
from vidtext.describer import Describer
from vidtext.detection.registry import name_of
from vidtext.knowledge import DEFAULT_FOLDER

_NOT_OPTIONS = {"self", "source", "on_progress", "cancel"}  # the last two cannot be sent to a worker
_SPEED_ONLY = ("device", "threads")


@dataclass(frozen=True)
class Recipe:
    setup: dict[str, Any]  # the keyword arguments of Describer
    request: dict[str, Any]  # and those of its `describe`

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        """Options left at their defaults are dropped, so that a release can add one and still resume."""
        setup, request = (inspect.signature(call).parameters for call in (Describer, Describer.describe))
        request = {name: value for name, value in request.items() if name not in setup}  # type: ignore[assignment]
        known = {name: value.default for name, value in (*setup.items(), *request.items())}
        if unknown := options.keys() - (known.keys() - _NOT_OPTIONS):
            raise TypeError(f"annotate() got an unexpected keyword argument {min(unknown)!r}")
        listed = {name: _as_list(value) for name, value in without_infinite_end(options).items()}
        chosen = {name: value for name, value in listed.items() if value not in (known[name], [], ())}
        return cls(*({name: chosen[name] for name in names if name in chosen} for names in (setup, request)))

    def provenance(self) -> dict[str, Any]:
        """Files count by their contents, so they can be moved but not changed."""
        options = (self.setup | self.request).items()
        noted = {name: _as_noted(value) for name, value in options if name not in (*_SPEED_ONLY, "knowledge")}
        shipped = _digest(DEFAULT_FOLDER)
        weights = _digest(Path(own)) if (own := self.setup.get("knowledge")) else shipped
        return make_provenance(noted, weights, shipped_weights=weights == shipped)


def _as_list(value: Any) -> Any:
    """Labels may come as any iterable, but each worker needs them, and in the same order."""
    if isinstance(value, set | frozenset):
        return sorted(value)
    return list(value) if isinstance(value, Iterator | KeysView) else value


def _as_noted(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_noted(item) for item in value]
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
