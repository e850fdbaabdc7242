"""Opens one local file, and nothing else, and finds its real video stream."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import av
from av.container import InputContainer
from av.stream import Disposition

MAX_SIDE_PIXELS = 8192
MAX_PIXELS = 8192 * 4352  # 8K, with the padding that codecs add
# Formats that hold their own pictures. Playlists, concat scripts and still images are left out on purpose.
_FORMATS = (
    "apng,asf,av1,avi,dhav,dv,flv,gif,h263,h264,hevc,ivf,live_flv,m4v,matroska,mov,mpeg,mpegts,mpegvideo,"
    "mxf,nut,obu,ogg,rm,vvc,wtv,yuv4mpegpipe,aac,flac,mp3,wav"  # sound opens so that the error can say so
)
_SIGNATURES = {
    (b"<!doctype html", b"<html"): "it is a web page, not a video",
    (b"#extm3u", b"ffconcat", b"[playlist]", b"<?xml", b"<mpd"): (
        "it is a playlist or other text, not a video; vidtext opens no file or URL that another file names"
    ),
    (b"\xff\xd8\xff", b"\x89png"): "it is a still picture, not a video",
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
    with suppress(av.FFmpegError):
        packets.update(packet.stream.index for packet in islice(container.demux(streams), 300) if packet.size)

    def merit(stream: av.VideoStream) -> tuple[bool, bool, int, bool]:
        count, context = packets[stream.index], stream.codec_context
        moves = count > max(1, max(packets.values(), default=0) / 10)
        pixels = context.width * context.height if context else 0
        return pixels > 0, moves, pixels, Disposition.default in stream.disposition

    return max(streams, key=merit)


@contextmanager
def _open_container(path: str) -> Iterator[InputContainer]:
    with _open_regular_file(path) as descriptor:
        # FFmpeg gets a descriptor and no other protocol, so it never interprets a name.
        only_this_file = {"fd": str(descriptor), "protocol_whitelist": "fd", "format_whitelist": _FORMATS}
        try:
            container = av.open(
                "fd:",
                container_options=only_this_file,
                options={"max_pixels": str(MAX_PIXELS), "skip_frame": "all"},  # probing need not decode
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError) as error:
            os.lseek(descriptor, 0, os.SEEK_SET)
            raise Unreadable(_why_not_video(os.read(descriptor, 256))) from error
        with container:
            yield container


@contextmanager
def _open_regular_file(path: str) -> Iterator[int]:
    try:
        status = os.stat(path)  # noqa: PTH116 (Path("") is the current folder)
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("it is a folder, not a video; `vidtext annotate` takes folders")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is a pipe, socket or device, not a regular file")
        if not status.st_size:
            raise Unreadable("the file is empty")
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    except FileNotFoundError as error:
        hint = "; vidtext reads local files only, so download it first" if "://" in path else ""
        raise Unreadable(f"no such file{hint}") from error
    except (OSError, ValueError) as error:
        raise Unreadable(str(getattr(error, "strerror", error)).lower()) from error
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _why_not_video(head: bytes) -> str:
    if head[4:8] == b"ftyp":
        return "its index (the moov atom) is missing or damaged, as when a download or recording stops early"
    start = head.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    causes = (cause for signatures, cause in _SIGNATURES.items() if start.startswith(signatures))
    return next(causes, "it is not a video, or its header is damaged")
