"""Opens one local clip, and nothing else, and finds its real video stream."""

import io
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition
from PIL.JpegImagePlugin import JpegImageFile

from vidtext.video.playlists import JoinedSegments, is_playlist, read_playlist
from vidtext.video.unreadable import Unreadable

MAX_SIDE_PIXELS = 8192
MAX_PIXELS = 8192 * 4352  # 8K, with the padding that codecs add
# Formats that hold their own pictures. Playlists, concat scripts and still images are left out on purpose.
_FORMATS = (
    "apng,asf,av1,avi,dhav,dv,flv,gif,h263,h264,hevc,ivf,live_flv,m4v,matroska,mjpeg,mov,mpeg,mpegts,"
    "mpegvideo,mpjpeg,mxf,nut,obu,ogg,rm,vvc,wtv,yuv4mpegpipe,"
    "aac,flac,mp3,wav"  # sound opens so that the error can say so
)
# Before 19, PyAV refuses a file whose tags are not UTF-8 unless told otherwise. From 19 on it has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_RESYNC_BYTES = str(1 << 28)  # an MPEG-TS file is read on past a hole this large
# PyAV warns if another demuxer is given that option, so MPEG-TS is first told by its packets' sync bytes.
_TRANSPORT_PACKETS = re.compile(rb"\A.{0,203}?(?:(?:G.{187}){3}|(?:G.{191}){3}|(?:G.{203}){3})G", re.DOTALL)
_SEGMENT_BUFFER_BYTES = 1 << 18
_PREVIEW_PIXELS = 160 * 90
_JPEG = b"\xff\xd8\xff"
_STILL = "it is a still picture, not a video"
# A file object's failures come out of PyAV as they were raised.
READ_ERRORS = (av.FFmpegError, OSError)
_SIGNATURES = {
    (b"<!doctype html", b"<html"): "it is a web page, not a video",
    (b"#extm3u", b"ffconcat", b"[playlist]", b"<?xml", b"<mpd"): (
        "it is a playlist or other text, not a video; of playlists, vidtext reads only a saved HLS stream's .m3u8"
    ),
    (_JPEG, b"\x89png"): _STILL,
    (b"version https://git-lfs",): "it is a Git LFS pointer, not a video; run `git lfs pull`",
}


class Tracks(NamedTuple):
    """A file's video tracks, counted from 1. A cover picture is no track."""

    main: int
    with_footage: list[int]  # those that move, and are larger than a thumbnail


@contextmanager
def open_stream(path: str, track: int | None = None) -> Iterator[av.VideoStream]:
    """The video track with this number, or else the main one."""
    with _open_container(path) as container:
        streams = _video_streams(container)
        if track is not None and track > len(streams):
            raise Unreadable(f"it has no video track {track}, only {len(streams)}")
        if track or len(streams) == 1:
            yield _checked(streams[(track or 1) - 1])
            return
    with open_stream(path, find_tracks(path).main) as stream:
        yield stream


def find_tracks(path: str) -> Tracks:
    """The main one is the largest that moves. Thumbnails and previews are tracks too."""
    packets: Counter[int] = Counter()
    with _open_container(path) as container:  # a container of its own, since not every format can rewind
        streams = dict(enumerate(_video_streams(container), start=1))
        with suppress(*READ_ERRORS):
            head = islice(container.demux(list(streams.values())), 300)
            packets.update(packet.stream_index for packet in head if packet.size)
        least = max(1, max(packets.values(), default=0) / 10)

        def merit(number: int) -> tuple[bool, bool, int, bool]:
            stream, context = streams[number], streams[number].codec_context
            pixels = context.width * context.height if context else 0
            return pixels > 0, packets[stream.index] > least, pixels, Disposition.default in stream.disposition

        footage = [one for one in streams if packets[streams[one].index] > 1 and merit(one)[2] > _PREVIEW_PIXELS]
        return Tracks(max(streams, key=merit), footage)


def _video_streams(container: InputContainer) -> list[av.VideoStream]:
    streams = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
    if not streams:
        sound = ", only sound" if container.streams.audio else ""
        cover = " and a cover picture" if sound and container.streams.video else ""
        raise Unreadable(f"it has no video stream{sound}{cover}")
    return streams


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PIXELS or width * height > MAX_PIXELS:
        raise Unreadable(f"its frames are {width}x{height}, and the limit is 8K (8192x4320)")


def _checked(stream: av.VideoStream) -> av.VideoStream:
    if stream.codec_context is None:
        raise Unreadable("its video is encrypted, or in a codec that FFmpeg cannot decode")
    check_size(stream.codec_context.width, stream.codec_context.height)
    return stream


@contextmanager
def _open_container(path: str) -> Iterator[InputContainer]:
    with open_regular_file(path) as file:
        head = file.read(1024)
        is_jpeg = head.startswith(_JPEG)  # FFmpeg would take raw Motion JPEG for its first picture
        try:
            if is_jpeg and not _is_motion_jpeg(file):
                raise Unreadable(_STILL)
            options = {"resync_size": _RESYNC_BYTES} if _TRANSPORT_PACKETS.search(head) else {}
            container = _demuxer(file, "mjpeg" if is_jpeg else None, **options)
        except READ_ERRORS as error:
            raise Unreadable(_why_not_video(head)) from error
        with container:
            yield container


def _demuxer(file: IO[bytes], format_name: str | None, **options: str) -> InputContainer:
    """FFmpeg gets a file object and no protocol, so it can open nothing itself.

    A descriptor would not do: on Windows, FFmpeg's C runtime does not know Python's.
    """
    file.seek(0)
    return av.open(
        file,
        "r",
        format=format_name,
        container_options={"protocol_whitelist": "none", "format_whitelist": _FORMATS} | options,
        options={"max_pixels": str(MAX_PIXELS), "skip_frame": "all"},  # probing need not decode
        **_ANY_TAGS,
    )


def _is_motion_jpeg(file: IO[bytes]) -> bool:
    """A photograph may hold more pictures too: a preview of another size, or those that it lists in an MP index."""
    with _demuxer(file, "mjpeg") as container:
        packets = [bytes(packet) for packet in islice(container.demux(), 2)]
    first, second, *_ = *map(jpeg_header, packets), None, None
    return bool(first and second and first.size == second.size and "mp" not in first.info)


def jpeg_header(data: bytes) -> JpegImageFile | None:
    try:
        return JpegImageFile(io.BytesIO(data))
    except (SyntaxError, OSError):  # the first is Pillow's word for "not a JPEG"
        return None


@contextmanager
def open_regular_file(path: str) -> Iterator[IO[bytes]]:
    """The bytes of a clip. Those of an HLS playlist are its segments'."""
    with _open_file(path) as file:
        if not is_playlist(path):
            yield file
        elif segments := read_playlist(Path(path)).segments:
            yield io.BufferedReader(JoinedSegments(segments), _SEGMENT_BUFFER_BYTES)
        else:
            raise Unreadable("it is a playlist, and none of its segments is in its folder")


@contextmanager
def _open_file(path: str) -> Iterator[io.FileIO]:
    try:
        status = os.stat(path)  # noqa: PTH116 (Path("") is the current folder)
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("it is a folder, not a video; `vidtext annotate` takes folders")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is a pipe, socket or device, not a regular file")
        if not status.st_size:
            raise Unreadable("the file is empty")
        # No Python code may run in its methods: PyAV would swallow a Ctrl-C that came there.
        file = io.FileIO(path)
    except FileNotFoundError as error:
        hint = "; vidtext reads local files only, so download it first" if "://" in path else ""
        raise Unreadable(f"no such file{hint}") from error
    except (OSError, ValueError) as error:
        raise Unreadable(str(getattr(error, "strerror", error)).lower()) from error
    file.name = ""  # else FFmpeg guesses the format from it
    with file:
        try:
            yield file
        except av.FFmpegError:
            raise
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from error


def _why_not_video(head: bytes) -> str:
    if head[4:8] == b"ftyp":
        return "its index (the moov atom) is missing or damaged, as when a download or recording stops early"
    start = head.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    causes = (cause for signatures, cause in _SIGNATURES.items() if start.startswith(signatures))
    return next(causes, "it is not a video, or its header is damaged")
