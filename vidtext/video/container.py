"""Opens one local file, and nothing else, and finds its real video stream."""

import io
import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from PIL.JpegImagePlugin import JpegImageFile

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
_JPEG = b"\xff\xd8\xff"
_STILL = "it is a still picture, not a video"
# A file object's failures come out of PyAV as they were raised.
READ_ERRORS = (av.FFmpegError, OSError)
_SIGNATURES = {
    (b"<!doctype html", b"<html"): "it is a web page, not a video",
    (b"#extm3u", b"ffconcat", b"[playlist]", b"<?xml", b"<mpd"): (
        "it is a playlist or other text, not a video; vidtext opens no file or URL that another file names"
    ),
    (_JPEG, b"\x89png"): _STILL,
    (b"version https://git-lfs",): "it is a Git LFS pointer, not a video; run `git lfs pull`",
}


class Unreadable(Exception):
    """Why a source gives no frames. `Video` adds the source's name."""


@contextmanager
def open_stream(path: str) -> Iterator[av.VideoStream]:
    with _open_container(path) as container:
        streams = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
        if not streams:
            sound = ", only sound" if container.streams.audio else ""
            cover = " and a cover picture" if sound and container.streams.video else ""
            raise Unreadable(f"it has no video stream{sound}{cover}")
        if len(streams) == 1:
            yield _checked(streams[0])
            return
        index = _main_stream(container, streams).index
    with _open_container(path) as container:  # choosing used up packets, and not every format can rewind
        yield _checked(next(stream for stream in container.streams.video if stream.index == index))


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PIXELS or width * height > MAX_PIXELS:
        raise Unreadable(f"its frames are {width}x{height}, and the limit is 8K (8192x4320)")


def _checked(stream: av.VideoStream) -> av.VideoStream:
    if stream.codec_context is None:
        raise Unreadable("its video is encrypted, or in a codec that FFmpeg cannot decode")
    check_size(stream.codec_context.width, stream.codec_context.height)
    return stream


def _main_stream(container: InputContainer, streams: list[av.VideoStream]) -> av.VideoStream:
    """Of the streams that move, the largest. Covers, thumbnails and previews are tracks too."""
    packets: Counter[int] = Counter()
    with suppress(*READ_ERRORS):
        packets.update(packet.stream.index for packet in islice(container.demux(streams), 300) if packet.size)

    def merit(stream: av.VideoStream) -> tuple[bool, bool, int, bool]:
        count, context = packets[stream.index], stream.codec_context
        moves = count > max(1, max(packets.values(), default=0) / 10)
        pixels = context.width * context.height if context else 0
        return pixels > 0, moves, pixels, Disposition.default in stream.disposition

    return max(streams, key=merit)


@contextmanager
def _open_container(path: str) -> Iterator[InputContainer]:
    with open_regular_file(path) as file:
        head = file.read(256)
        is_jpeg = head.startswith(_JPEG)  # FFmpeg would take raw Motion JPEG for its first picture
        try:
            if is_jpeg and not _is_motion_jpeg(file):
                raise Unreadable(_STILL)
            container = _demuxer(file, "mjpeg" if is_jpeg else None)
            if container.format.name == "mpegts":  # PyAV warns if any other demuxer is given this option
                container.close()
                container = _demuxer(file, "mpegts", resync_size=_RESYNC_BYTES)
        except READ_ERRORS as error:
            raise Unreadable(_why_not_video(head)) from error
        with container:
            yield container


def _demuxer(file: io.FileIO, format_name: str | None, **options: str) -> InputContainer:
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


def _is_motion_jpeg(file: io.FileIO) -> bool:
    """A photograph may hold more pictures too: a preview of another size, or those that it lists in an MP index."""
    with _demuxer(file, "mjpeg") as container:
        packets = [bytes(packet) for packet in islice(container.demux(), 2)]
    try:
        first, second = (JpegImageFile(io.BytesIO(packet)) for packet in packets)
    except (SyntaxError, ValueError):  # Pillow's word for "not a JPEG", and too few packets
        return False
    return first.size == second.size and "mp" not in first.info


@contextmanager
def open_regular_file(path: str) -> Iterator[io.FileIO]:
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
