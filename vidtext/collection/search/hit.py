"""What a search finds."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vidtext.collection.store.clip_files import ClipFile
from vidtext.collection.store.stamps import Stamp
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
    people: int | None = None  # the most in view at once; None if they were not counted
    tags: dict[str, float] = field(default_factory=dict, hash=False)
    confidence: float | None = None
    track: int | None = None  # the video track that was read, if one was chosen
    _stamp: Stamp = field(default=Stamp(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA} | {name: value for name, value in asdict(self).items() if name != "_stamp"}

    def cut(self, folder: str | os.PathLike[str]) -> Path:
        """Write the span into the folder as an MP4 with its sound, and give that file.

        It raises VideoError if the video is no longer the one that was described.
        """
        from vidtext.collection.search.cuts import write_cut

        video = ClipFile(Path(self.file), self._stamp, self.track)
        return write_cut(video, self.start_seconds, self.end_seconds, Path(folder))
