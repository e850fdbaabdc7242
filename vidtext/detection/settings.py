"""What the pipeline tells a detector that it builds."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidtext.core.evidence import Evidence
from vidtext.knowledge import Knowledge


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a detector named by text is built with, if its constructor has a `settings` parameter."""

    knowledge: Knowledge
    model: str | None = None  # what follows the colon in NAME:MODEL, or the path given as MODEL
    labels: Sequence[Evidence] = ()  # the user's own nouns and activities, to look for
    detail: bool = False  # whether the describer asks for details, such as how the camera moves, by default
    device: str = "cpu"
    threads: int | None = None  # None uses every core
