"""Writes hits as clips of their own."""

import hashlib
import os
import re
from pathlib import Path

from vidtext.collection.store.clip_files import ClipFile
from vidtext.collection.store.stamps import stamp_of
from vidtext.core.errors import InputError, VideoError
from vidtext.core.files import atomically

MAX_STEM_BYTES = 120
_CUT_ENDING = re.compile(r"_\d+\.\d\d-\d+\.\d\ds_[0-9a-f]{6}(?=[._ ])")


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder, so it cannot hold the cut clips")


def times_cut(path: str) -> int:
    """By its name: 1 for a file that `write_cut` wrote, 2 for a cut of such a file, and 0 for any other."""
    return len(_CUT_ENDING.findall(path.rpartition("/")[2]))


def write_cut(video: ClipFile, start_seconds: float, end_seconds: float, folder: Path) -> Path:
    """Its name has its video and its span. One that is there already is kept, since it may have been edited."""
    from vidtext.collection.cutting import cut

    check_folder(folder)
    if fault := video.fault(read=True):
        raise VideoError(f"cannot cut {fault.explained(video.path)}")
    stem = os.fsencode(video.path.stem)[:MAX_STEM_BYTES].decode(errors="ignore").lstrip(".-") or "clip"
    # Videos in two folders may share a name.
    identity = " ".join(str(one) for one in (video.path, *stamp_of(video.path, video.stamp)[:2], video.track) if one)
    source = hashlib.sha256(os.fsencode(identity)).hexdigest()[:6]
    target = Path(folder, f"{stem}_{start_seconds:.2f}-{end_seconds:.2f}s_{source}.mp4")
    if not os.path.lexists(target):
        with atomically(target) as scratch:
            cut(video.path, start_seconds, max(end_seconds, start_seconds + 0.001), scratch, track=video.track)
    return target
