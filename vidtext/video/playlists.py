"""Reads a saved HLS stream as one file: the segments that its playlist names, end to end.

A playlist can name any file or URL, so only files inside its own folder are ever opened.
"""

import io
import os
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from vidtext.video.unreadable import Unreadable

SUFFIX = ".m3u8"
MAX_BYTES = 64 << 20  # about a million segments


class NotSaved(Unreadable):
    """The playlist is of a stream that is elsewhere."""


class Segment(NamedTuple):
    file: Path
    offset_bytes: int
    size_bytes: int


class Playlist(NamedTuple):
    segments: list[Segment]  # of a stream in several qualities, those of the best
    missing: int  # how many more it names that are not on the disk
    files: list[Path]  # all that belongs to the stream, in any quality, but for this playlist itself


def is_playlist(path: str | os.PathLike[str]) -> bool:
    if Path(path).suffix.lower() != SUFFIX or not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        return False
    with Path(path).open("rb") as file:
        return b"\n#EXT-X-" in file.read(4096)  # a media player's list of whole videos has no such tag


def is_saved_stream(path: Path) -> bool:
    """Whether it is an HLS playlist with its segments beside it. A damaged one counts, so that it is reported."""
    try:
        return is_playlist(path) and bool(read_playlist(path).segments)
    except (Unreadable, OSError) as error:
        return not isinstance(error, NotSaved)


def count_missing_segments(path: str) -> int:
    return read_playlist(Path(path)).missing if is_playlist(path) else 0


def read_playlist(path: Path) -> Playlist:
    parsed = _parse(path)
    if not parsed.is_variant:
        return _segments(path, parsed)
    # A player takes the highest bit rate that it can. Qualities that were not saved are passed over.
    variants = sorted(parsed.playlists, key=lambda variant: -(variant.stream_info.bandwidth or 0))
    named = (_inside(path, one.uri) for one in (*variants, *parsed.media) if one.uri)
    found = {file: _segments(file, _parse(file)) for file in named if file.is_file()}
    best = next(iter(found.values()), Playlist([], 0, []))
    return best._replace(files=[file for playlist, one in found.items() for file in (playlist, *one.files)])


def _parse(path: Path) -> Any:
    import m3u8  # slow to import, and few clips need it

    if path.stat().st_size > MAX_BYTES:
        raise Unreadable("it is too large for a playlist; the limit is 64 MiB")
    try:
        return m3u8.loads(path.read_text(encoding="utf-8-sig", errors="surrogateescape"))
    except (ValueError, KeyError, IndexError, TypeError, m3u8.ParseError) as error:
        raise Unreadable(f"it is a damaged playlist ({error})") from error


def _segments(path: Path, parsed: Any) -> Playlist:
    if any(key and key.method != "NONE" for key in parsed.keys):
        raise Unreadable("it is a playlist of encrypted segments")
    headers = list(dict.fromkeys((one.uri, one.byterange) for one in parsed.segment_map))
    if len(headers) > 1 or (headers and any(one.discontinuity for one in parsed.segments[1:])):
        # FFmpeg would drop the fragments whose times go back.
        raise Unreadable("it is a playlist that joins several MP4 streams; save it as one video with ffmpeg first")
    segments, missing = list[Segment](), 0
    for uri, byte_range in (*headers, *((one.uri, one.byterange) for one in parsed.segments if one.uri)):
        if not (file := _inside(path, uri)).is_file():
            missing += 1
            continue
        size, _, offset = (byte_range or f"{file.stat().st_size}@0").partition("@")
        if not (size.isdecimal() and (offset or "0").isdecimal()):
            raise Unreadable(f"it is a damaged playlist (the byte range {byte_range!r})")
        # A range with no offset starts where the one before it ended.
        start = int(offset) if offset else sum(segments[-1][1:]) if segments else 0
        segments.append(Segment(file, start, max(0, min(int(size), file.stat().st_size - start))))
    return Playlist(segments, missing, list(dict.fromkeys(one.file for one in segments)))


def _inside(playlist: Path, uri: str) -> Path:
    """A URI has percent escapes, but FFmpeg writes a file's name as it is."""
    name = uri if os.path.lexists(playlist.parent / uri) else unquote(uri.partition("?")[0])
    file = playlist.parent / name
    if "://" in uri or "\0" in name or not Path(os.path.realpath(file)).is_relative_to(playlist.parent.resolve()):
        raise NotSaved(
            f"it is a playlist that names {uri[:80]!r}; vidtext opens no URL, and no file outside the playlist's folder"
        )
    return Path(os.path.normpath(file))


class JoinedSegments(io.RawIOBase):
    """A seekable file that holds no descriptor between reads, however many segments there are."""

    name = ""

    def __init__(self, segments: list[Segment]) -> None:
        self._segments, self._position = segments, 0
        self._starts = [0, *accumulate(segment.size_bytes for segment in segments)]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._starts[-1])[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if (number := bisect_right(self._starts, self._position) - 1) == len(self._segments):
            return 0
        segment, passed = self._segments[number], self._position - self._starts[number]
        with io.FileIO(segment.file) as file:
            file.seek(segment.offset_bytes + passed)
            count = file.readinto(memoryview(buffer)[: segment.size_bytes - passed]) or 0
        self._position += count
        return count
