"""Finds the clips in a folder."""

import logging
import os
from collections import deque
from pathlib import Path

from vidtext.errors import InputError

log = logging.getLogger(__name__)

VIDEO_SUFFIXES = frozenset(
    {".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".gif", ".h264", ".h265", ".hevc"}
    | {".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf"}
    | {".nut", ".ogv", ".qt", ".rm", ".rmvb", ".ts", ".vob", ".webm", ".wmv", ".y4m"}
)
_SYSTEM_FOLDERS = {"$RECYCLE.BIN", "System Volume Information", "__MACOSX", "@eaDir", "lost+found"}


def find_clips(folder: str | os.PathLike[str]) -> list[Path]:
    """Everything under `folder` that is named like a video, sorted. Hidden files and folders are passed over.

    Links to folders are followed, but each folder is read once, and under its real name if it has one here.
    """
    top = Path(folder)
    if not top.is_dir():
        raise InputError(f"{top}: {'not a folder' if top.exists() else 'no such folder'}")
    clips, seen, waiting = [], set(), deque([top])
    while waiting:
        current = waiting.popleft()
        if (real := os.path.realpath(current)) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            if current == top:
                raise InputError(f"{top}: {error.strerror}") from error
            log.warning("%s: %s; its clips are left out", current, error.strerror)
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
                continue
            path = current / entry.name
            if entry.is_dir(follow_symlinks=False):
                waiting.appendleft(path)
            elif entry.is_symlink() and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
                if not top.resolve().is_relative_to(path.resolve()):  # a way back up is a loop
                    waiting.append(path)
            elif path.suffix.lower() in VIDEO_SUFFIXES:
                clips.append(path)
    return sorted(clips, key=os.fspath)
