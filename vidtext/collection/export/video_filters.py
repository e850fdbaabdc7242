"""Tells whether a clip is long, large, steady or lively enough."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from vidtext.core.errors import InputError

_COLUMNS = {"fps": "frames_per_second"}


@dataclass(frozen=True, kw_only=True)
class VideoFilters:
    """The seconds are those of a row's own span. The rest are of its whole video."""

    min_seconds: float | None = None
    max_seconds: float | None = None
    min_width: int | None = None
    min_height: int | None = None
    min_fps: float | None = None
    max_cuts: int | None = None
    min_motion: float | None = None
    max_motion: float | None = None
    audio: bool | None = None

    def __post_init__(self) -> None:
        for name, value in self._limits().items():
            if not value >= 0:
                raise InputError(f"{name.replace('_', '-')} is {value}; it must be 0 or more")

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "VideoFilters":
        return cls(**{one.name: options.pop(one.name) for one in fields(cls) if one.name in options})

    def accept(self, values: Mapping[str, Any]) -> bool | None:
        """None if the row lacks a value that is needed, as do the records of the first release."""
        known = {**values, "seconds": values["end_seconds"] - values["start_seconds"]}
        verdicts = (
            [] if self.audio is None else [None if known["has_audio"] is None else known["has_audio"] == self.audio]
        )
        for name, limit in self._limits().items():
            side, _, what = name.partition("_")
            value = known[_COLUMNS.get(what, what)]
            verdicts.append(None if value is None else value >= limit if side == "min" else value <= limit)
        return False if False in verdicts else None if None in verdicts else True

    def _limits(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if name != "audio" and value is not None}
