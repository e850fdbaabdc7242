"""The default model's tables: how each activity, actor, thing and place shifts the odds of each state."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

FILE = "feelings.npz"
ALONE, BEING = "", "#being"  # in a key, whom an activity is done to: nobody, or any person or animal
STORED_NAMES = {"text_keys": "told_keys", "text_counts": "told_counts"}  # where the file's differ from the fields'
ANY = "*"  # in a key, any activity or role


def key(role: str, activity: str, other: str, actor: str = "") -> str:
    """A row without `actor` is about an adult. One with it is what changes for that actor."""
    return f"{role}|{activity}|{other}|{actor}"


@dataclass(frozen=True)
class StateTables:
    """Row `rows[key]` of `codes`, times `basis`, shifts the states' log-probabilities from `baseline`."""

    states: list[str]
    kinds: dict[str, str]  # each noun's type: one of the lexicon's HUMANS or CONCRETE_CATEGORIES
    verbs: dict[str, bool]  # whether it is a way of moving after somebody, so that its object moves too
    keys: list[str]
    codes: np.ndarray
    basis: np.ndarray
    baseline: np.ndarray
    text_keys: list[str]
    text_counts: np.ndarray  # how often text gives each state to the holder of a role

    @classmethod
    def load(cls, folder: Path) -> "StateTables":
        with np.load(folder / FILE) as arrays:
            parts = dict(arrays)
        parts |= json.loads(parts["words"].tobytes())
        return cls(**{name: parts[STORED_NAMES.get(name, name)] for name in cls.__dataclass_fields__})

    def save(self, path: Path) -> None:
        parts: dict[str, Any] = {
            STORED_NAMES.get(name, name): getattr(self, name) for name in self.__dataclass_fields__
        }
        arrays: dict[str, Any] = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
        words = json.dumps({name: part for name, part in parts.items() if name not in arrays})
        # Not compressed: inflating it would take most of the time that the states add to a start.
        np.savez(path, allow_pickle=False, words=np.frombuffer(words.encode(), np.uint8), **arrays)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.keys)}

    @cached_property
    def text_rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.text_keys)}
