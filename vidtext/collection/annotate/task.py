"""The work done for one clip, on whichever machine."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from vidtext.collection.annotate.clips import read_origin
from vidtext.collection.store.moments import Packed
from vidtext.collection.store.packing import pack
from vidtext.collection.store.stamps import Stamp, stamp_of
from vidtext.core.description import Description
from vidtext.core.errors import ModelError, VidtextError
from vidtext.describer import Describer
from vidtext.video.filmstrip import filmstrip, needs_filmstrip
from vidtext.video.folders import is_sound_only


@dataclass(frozen=True, kw_only=True)
class Annotation(Description):
    """A description whose `path` is relative to the annotated folder, with yt-dlp's id and title."""

    video_id: str | None = None
    title: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"video_id": self.video_id, "title": self.title}


class Outcome(NamedTuple):
    annotation: Annotation
    stamp: Stamp = Stamp()
    moments: Packed | None = None
    sound_only: bool = False


def annotate_clip(describer: Describer, request: dict[str, Any], folder: Path, key: str) -> Outcome:
    """Whatever goes wrong costs only this clip, unless the fault is in a model that all clips need."""
    clip, stamp = folder / key, Stamp()
    with suppress(OSError, ValueError):  # describing will name the cause
        stamp = stamp_of(clip)  # taken first, so that a clip that grows meanwhile counts as changed
    try:
        description = describer.describe_with_scenes(clip, **request)
        json.dumps(description.to_dict(), allow_nan=False)  # raises on what would not be JSON
        codec = description.video.codec if description.video else None
        strip = filmstrip(clip, description.duration_seconds or 0) if needs_filmstrip(key, codec) else None
        moments = pack(description, strip)
    except ModelError:
        raise
    except VidtextError as error:
        outcome = failure(folder, key, str(error).removeprefix(f"{os.fspath(clip)}: "))
        return outcome._replace(sound_only=is_sound_only(error))
    except Exception as error:
        return failure(folder, key, f"{type(error).__name__}: {error}")
    return Outcome(_annotation(description, folder, key), stamp, moments)


def failure(folder: Path, key: str, cause: str) -> Outcome:
    return Outcome(_annotation(Description(error=f"{key}: {cause}"), folder, key))


def _annotation(description: Description, folder: Path, key: str) -> Annotation:
    """Thumbnails and scenes stay behind: they are large, and already packed."""
    video_id, title, warning = read_origin(folder / key)
    changes: dict[str, Any] = {
        "path": key,
        "thumbnails": [],
        "scenes": [],
        "fingerprint": None,
        "timeline": description.timeline and [replace(event, thumbnails=[]) for event in description.timeline],
        "warnings": description.warnings + ([warning] if warning else []),
    }
    return Annotation(**vars(description) | changes, video_id=video_id, title=title)
