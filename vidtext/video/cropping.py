"""The crop that a container asks players to make: an MP4's clean aperture, or Matroska's pixel crop."""

import io
import re
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import av
import av.filter

# Matroska's PixelCrop elements, as FFmpeg writes them: an id, and a number of one or two bytes.
_CROP_ELEMENT = re.compile(b"\x54([\xaa\xbb\xcc\xdd])(\x81.|\x82..)", re.DOTALL)
_SIDES = {b"\xaa": "bottom", b"\xbb": "top", b"\xcc": "left", b"\xdd": "right"}
_CODEC_PRIVATE = b"\x63\xa2"  # the element that follows them, and may hold any bytes
_NO_RANDOM_BYTES = {"fflags": "bitexact", "write_crc32": "0"}


class Margins(NamedTuple):
    """How many pixels are hidden on each side."""

    bottom: int = 0
    top: int = 0
    left: int = 0
    right: int = 0


def hidden_margins(stream: av.VideoStream) -> Margins:
    """FFmpeg reads the crop, but PyAV does not pass it on. So it is taken from a Matroska header for the stream."""
    header = io.BytesIO()
    if stream.container.format.name.startswith(("mov", "matroska")):
        with (
            suppress(av.FFmpegError, ValueError),
            av.open(header, "w", "matroska", container_options=_NO_RANDOM_BYTES) as output,
        ):
            output.add_stream_from_template(stream, opaque=True)
            output.start_encoding()
    found = _CROP_ELEMENT.findall(header.getvalue().partition(_CODEC_PRIVATE)[0])
    return Margins(**{_SIDES[code]: int.from_bytes(number[1:]) for code, number in found})


def without_margins(picture: av.VideoFrame, margins: Margins) -> av.VideoFrame:
    width, height = picture.width - margins.left - margins.right, picture.height - margins.top - margins.bottom
    if not any(margins) or min(width, height) < 1:
        return picture
    return filtered(picture, ("crop", f"{width}:{height}:{margins.left}:{margins.top}:exact=1"))


def filtered(picture: av.VideoFrame, *filters: tuple[str, str]) -> av.VideoFrame:
    """The picture after a chain of FFmpeg's filters, each given by its name and its arguments."""
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=picture.width, height=picture.height, format=picture.format, time_base=Fraction(1, av.time_base)
    )
    graph.link_nodes(source, *(graph.add(*one) for one in filters), graph.add("buffersink")).configure()
    graph.vpush(picture)
    return graph.vpull()
