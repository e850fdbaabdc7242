"""What a search finds."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vidtext.core.description import SCHEMA


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A span of a video, around its best frame at `seconds`.

    It is not `described` if its words are those of a long video's main event, which may be elsewhere.
    """

    path: str  # as in the annotations, or as the video was named
    file: str  # the same as an absolute path
    missing: bool = False  # the file is no longer there
    score: float
    good_match: bool
    seconds: float
    start_seconds: float
    end_seconds: float
    described: bool
    sentence: str | None
    subject: str | None
    verb: str | None
    object: str | None
    nobody: bool = False
    confidence: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA} | asdict(self)

    def cut(self, folder: str | os.PathLike[str]) -> Path:
        """Write the span into the folder as an MP4 with its sound, and give that file."""
        from vidtext.collection.search.cuts import write_cut

        return write_cut(Path(self.file), self.start_seconds, self.end_seconds, Path(folder))
