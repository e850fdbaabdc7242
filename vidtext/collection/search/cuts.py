"""Writes hits as clips of their own."""

import hashlib
import os
from pathlib import Path

from vidtext.core.errors import InputError, VideoError
from vidtext.core.files import atomically
from vidtext.video.cutting import cut

MAX_STEM_BYTES = 120


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder, so it cannot hold the cut clips")


def write_cut(video: Path, start_seconds: float, end_seconds: float, folder: Path) -> Path:
    """Its name has its video and its span. One that is there already is kept, since it may have been edited."""
    check_folder(folder)
    stem = os.fsencode(video.stem)[:MAX_STEM_BYTES].decode(errors="ignore").lstrip(".-") or "clip"
    if not video.is_file():
        raise VideoError(f"{video}: no such file, so it cannot be cut")
    identity = f"{video} {video.stat().st_size} {video.stat().st_mtime_ns}"  # videos in two folders may share a name
    source = hashlib.sha256(os.fsencode(identity)).hexdigest()[:6]
    target = Path(folder, f"{stem}_{start_seconds:.2f}-{end_seconds:.2f}s_{source}.mp4")
    if not os.path.lexists(target):
        with atomically(target) as scratch:
            cut(video, start_seconds, max(end_seconds, start_seconds + 0.001), scratch)
    return target
