"""Finds the clips in a folder, and counts what it passes over."""

import logging
import os
import re
from collections import Counter, deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av

from vidtext.core.errors import InputError
from vidtext.video.container import open_stream
from vidtext.video.playlists import is_playlist, is_saved_stream, read_playlist
from vidtext.video.unreadable import Unreadable

log = logging.getLogger(__name__)

# These count as clips unopened, so that a damaged one is reported. Other suffixes (.mod, .dat) go by content.
VIDEO_SUFFIXES = frozenset(
    {".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv", ".gif", ".h264"}
    | {".h265", ".hevc", ".ivf", ".m1v", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov"}
    | {".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogm", ".ogv", ".qt", ".rm", ".rmvb", ".tod", ".ts"}
    | {".vob", ".webm", ".wmv", ".wtv", ".y4m"}
)
# These are not opened: they come in thousands, and FFmpeg takes some kinds of photograph for a video.
_OTHER_SUFFIXES = frozenset(
    {".arw", ".avif", ".bmp", ".cr2", ".cr3", ".dng", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg"}
    | {".mpo", ".nef", ".png", ".thm", ".tif", ".tiff", ".webp"}
    | {".aac", ".flac", ".m4a", ".mp3", ".opus", ".wav"}
    | {".csv", ".html", ".json", ".jsonl", ".md", ".moments", ".npy", ".pdf", ".srt", ".txt", ".vtt", ".xml", ".zip"}
    | {".dll", ".docx", ".exe", ".gz", ".js", ".log", ".npz", ".py", ".pyc", ".so", ".svg", ".xlsx", ".xmp"}
)
# FFmpeg finds these formats in programs and archives too, since it searches the whole file for their start codes.
_BARE_STREAM_OPENINGS = {"m4v": b"\0\0\1", "mpegvideo": b"\0\0\1", "h263": b"\0\0", "dv": b"\x1f\x07\0"}
_SYSTEM_FOLDERS = frozenset(
    {"$RECYCLE.BIN", "$Recycle.Bin", "RECYCLER", "System Volume Information"}  # Windows
    | {"__MACOSX", "Network Trash Folder", "Temporary Items", "Backups.backupdb", "lost+found"}  # macOS and Linux
    | {"#recycle", "#snapshot", "@eaDir", "@sharebin", "@sharesnap", "@tmp"}  # Synology
    | {"@Recycle", "@Recently-Snapshot", "@__thumb", "@Transcode", "~snapshot"}  # QNAP and NetApp
)
_UNFINISHED = re.compile(r"\.(part(-Frag\d+)?|partial|crdownload|download|ytdl|temp\.\w+)$", re.IGNORECASE)
UNMERGED_FORMAT = re.compile(r"\.f[\w-]+$")  # ends the stem of a track that yt-dlp did not merge: NAME.f137.mp4


class Kind(NamedTuple):
    """A kind of file that is passed over."""

    singular: str
    plural: str


UNFINISHED = Kind("unfinished download", "unfinished downloads")
SOUND_ONLY = Kind("file with only sound", "files with only sound")
NOT_VIDEO = Kind("file that is not a video", "files that are not videos")
SEGMENT = Kind("part of an HLS stream", "parts of HLS streams")
HIDDEN = Kind("hidden file or folder", "hidden files or folders")
SYSTEM = Kind("bin, snapshot or system folder", "bins, snapshots or system folders")
REPEATED = Kind("link that leads back", "links that lead back")
CLOSED = Kind("folder that cannot be read", "folders that cannot be read")


def counted(passed_over: Counter[Kind]) -> str:
    kinds = sorted(passed_over.items(), key=lambda item: (-item[1], item[0]))
    return "; ".join(f"{count} {kind.singular if count == 1 else kind.plural}" for kind, count in kinds)


def find_clips(folder: str | os.PathLike[str]) -> list[Path]:
    return walk(folder)[0]


def walk(folder: str | os.PathLike[str]) -> tuple[list[Path], Counter[Kind]]:
    """The videos under `folder`, sorted, and how much of each kind was passed over.

    Links to folders are followed, but each folder is read once, and under its real name if it has one here.
    """
    top = Path(folder)
    if not top.is_dir():
        raise InputError(f"{top}: {'not a folder' if top.exists() else 'no such folder'}")
    clips, seen, waiting = [], set(), deque([top])
    passed_over: Counter[Kind] = Counter()
    in_streams: set[Path] = set()  # a playlist names only files in its folder or below, so it is met before them
    while waiting:
        current = waiting.popleft()
        if (real := os.path.realpath(current)) in seen:
            passed_over[REPEATED] += 1
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            if current == top:
                raise InputError(f"{top}: {error.strerror}") from error
            log.warning("%s: %s; its clips are left out", current, error.strerror)
            passed_over[CLOSED] += 1
            continue
        in_streams.update(*(files_of(current / one.name)[1:] for one in entries if not one.name.startswith(".")))
        for entry in entries:
            path = current / entry.name
            if entry.name.startswith("."):
                passed_over[HIDDEN] += 1
            elif entry.name in _SYSTEM_FOLDERS:
                passed_over[SYSTEM] += 1
            elif entry.is_dir(follow_symlinks=False):
                waiting.appendleft(path)
            elif entry.is_symlink() and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
                if top.resolve().is_relative_to(path.resolve()):  # a way back up is a loop
                    passed_over[REPEATED] += 1
                else:
                    waiting.append(path)
            elif kind := SEGMENT if Path(os.path.normpath(path)) in in_streams else _why_no_clip(path):
                passed_over[kind] += 1
            else:
                clips.append(path)
    return sorted(clips, key=os.fspath), passed_over


def files_of(clip: Path) -> list[Path]:
    """The files that make up a clip: itself and, if it is the playlist of a saved HLS stream, its segments."""
    with suppress(Unreadable, OSError):
        return [clip, *(read_playlist(clip).files if is_playlist(clip) else ())]
    return [clip]


def only_playlist_in(folder: str | os.PathLike[str]) -> Path | None:
    """If the folder holds one saved HLS stream and no other video."""
    if not os.path.isdir(folder) or not any(map(is_playlist, Path(folder).glob("*"))):  # noqa: PTH112 (Path.is_dir can raise)
        return None
    clips = find_clips(folder)
    return clips[0] if len(clips) == 1 and is_playlist(clips[0]) else None


def is_video(file: Path) -> bool:
    """By its suffix or, where that does not tell, by its header."""
    suffix = file.suffix.lower()
    return suffix in VIDEO_SUFFIXES or is_saved_stream(file) or (suffix not in _OTHER_SUFFIXES and _has_pictures(file))


def is_sound_only(cause: Exception) -> bool:
    """Whether this is why a file could not be read."""
    return "no video stream, only sound" in str(cause)


def _why_no_clip(file: Path) -> Kind | None:
    if _UNFINISHED.search(file.name):
        return UNFINISHED
    if not is_video(file):
        return NOT_VIDEO
    if UNMERGED_FORMAT.search(file.stem):
        try:
            with open_stream(os.fspath(file)):
                pass
        except (Unreadable, av.FFmpegError) as error:
            return SOUND_ONLY if is_sound_only(error) else None
    return None


def _has_pictures(file: Path) -> bool:
    try:
        with open_stream(os.fspath(file)) as stream, file.open("rb") as raw:
            opening = _BARE_STREAM_OPENINGS.get(stream.container.format.name, b"")
            return stream.codec_context.width > 0 and raw.read(len(opening)) == opening
    except (Unreadable, av.FFmpegError, OSError):
        return False
