"""What made a record: the options, the weights and the release. Its `annotation` field holds them."""

import math
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vidtext.core.errors import InputError

_FLAGS = {"detectors": "--detector", "start_seconds": "--start", "end_seconds": "--end"}
_FIRST_SHIPPED_WEIGHTS = "3c422e1a1df2a77d"  # the first release's records lack `shipped_weights`


def make_provenance(options: dict[str, Any], weights: str, *, shipped_weights: bool) -> dict[str, Any]:
    """Two runs with the same provenance describe a clip alike. `weights` is the knowledge folder's digest."""
    return {"options": options, "weights": weights, "shipped_weights": shipped_weights, "release": version("vidtext")}


def check_same(made_with: dict[str, Any], provenance: dict[str, Any], output: Path) -> None:
    """Refuse to go on with other options or other knowledge. New shipped weights, after an upgrade, are allowed."""
    before, now = without_infinite_end(made_with.get("options", {})), provenance["options"]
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
    if made_with.get("weights") != provenance["weights"] and not (were_shipped and provenance["shipped_weights"]):
        cure = "Leave out --knowledge" if were_shipped else "Give the same --knowledge as before"
        raise InputError(f"{output} was made with other weights. {cure}, or choose a new output")


def is_current(made_with: dict[str, Any], provenance: dict[str, Any]) -> bool:
    """False if another release made the record, so that this one might say something else."""
    return all(made_with.get(name) == provenance[name] for name in ("release", "weights"))


def without_infinite_end(options: dict[str, Any]) -> dict[str, Any]:
    """An end at infinity is the same as none, and JSON cannot hold it."""
    return {name: value for name, value in options.items() if name != "end_seconds" or value != math.inf}


def as_valid_json(note: dict[str, Any]) -> dict[str, Any]:
    """The first release noted `--end inf` as Infinity, which is not JSON."""
    return note | {"options": without_infinite_end(note.get("options", {}))}


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "not given" if value is None else "given" if value is True else str(value)
