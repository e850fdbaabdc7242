"""Carries the tags that say how to show a picture (rotation, HDR, 360 degrees, stereo) over to an encoded MP4.

PyAV can give an encoder only the rotation. So the other tags are written as boxes, once the MP4 is finished.
"""

import os
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import av

from vidtext.core.evidence import WHOLE, Box
from vidtext.video.sphere import projection_of

_SIDE_BY_SIDE, _TOP_BOTTOM = 1, 2  # FFmpeg's AVStereo3DType
_STEREO_MODES = {_TOP_BOTTOM: 1, _SIDE_BY_SIDE: 2}  # as Google's Spherical Video V2 numbers them
_FULL_BOX = bytes(4)  # the version and the flags with which some boxes open
_COLOUR_UNITS, _LIGHT_UNITS = 50_000, 10_000
_PATH_TO_FORMAT = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1")


class DisplayTags:
    """Each tag is taken from the first of the pictures that has it."""

    def __init__(self, pictures: Sequence[av.VideoFrame]) -> None:
        self._pictures = pictures
        self._projection = next(filter(None, map(projection_of, pictures)), None)
        self._eyes, flags = self._read("STEREO3D", "2i") or (0, 0)
        self._is_right_eye_first = bool(flags & 1)
        self.describe_layout = bool(self._projection or self._eyes in _STEREO_MODES)

    def display_matrix(self) -> tuple[int, ...] | None:
        return self._read("DISPLAYMATRIX", "9i")

    def eye_order_filters(self) -> list[tuple[str, str]]:
        """The filters that put the left eye first, which is the only order that players read from an MP4."""
        swap = {_SIDE_BY_SIDE: "hpos=0.5", _TOP_BOTTOM: "vpos=0.5"}.get(self._eyes)
        return [("scroll", swap)] if swap and self._is_right_eye_first else []

    def x264_options(self) -> dict[str, str]:
        """Some players look for the mastering data only inside the stream."""
        settings = []
        if mastering := self._mastering():
            settings.append("mastering-display=G({},{})B({},{})R({},{})WP({},{})L({},{})".format(*mastering))
        if levels := self._read("CONTENT_LIGHT_LEVEL", "2I"):
            settings.append("cll={},{}".format(*levels))
        return {"x264-params": ":".join(settings)} if settings else {}

    def boxes(self) -> bytes:
        return b"".join(self._boxes())

    def _boxes(self) -> Iterator[bytes]:
        if self._eyes in _STEREO_MODES:
            yield _box(b"st3d", _FULL_BOX, bytes([_STEREO_MODES[self._eyes]]))
        if projection := self._projection:
            pose = struct.pack(">3i", *(round(angle * 2**16) for angle in projection.pose_degrees))
            *_, padding = self._read("SPHERICAL", "9I") or (0,)
            cube = _box(b"cbmp", _FULL_BOX, struct.pack(">2I", 0, padding))
            shape = cube if projection.is_cube else _equirectangle(projection.covered)
            yield _box(b"sv3d", _box(b"svhd", _FULL_BOX, b"\0"), _box(b"proj", _box(b"prhd", _FULL_BOX, pose), shape))
        if mastering := self._mastering():
            yield _box(b"mdcv", struct.pack(">8H2I", *mastering))
        if levels := self._read("CONTENT_LIGHT_LEVEL", "2I"):
            yield _box(b"clli", struct.pack(">2H", *(min(level, 0xFFFF) for level in levels)))
        if ambient := self._read("AMBIENT_VIEWING_ENVIRONMENT", "6i"):
            yield _box(b"amve", struct.pack(">I2H", *_lights(ambient[:2]), *_colours(ambient[2:])))

    def _mastering(self) -> list[int] | None:
        """Green, blue, red and white, then the most and the least light."""
        numbers = self._read("MASTERING_DISPLAY_METADATA", "22i")  # ten fractions, and whether each kind is known
        if not numbers or not any(numbers[20:]):
            return None
        red, green, blue, white = (_colours(numbers[at : at + 4]) for at in range(0, 16, 4))
        return [*green, *blue, *red, *white, *reversed(_lights(numbers[16:20]))]

    def _read(self, kind: str, layout: str) -> tuple[int, ...] | None:
        """The start of one of FFmpeg's structures."""
        found = (data for picture in self._pictures if (data := picture.side_data.get(kind)) is not None)
        return next((struct.unpack_from(layout, bytes(data)) for data in found), None)


def add_boxes(path: Path, boxes: bytes) -> None:
    """To the format of an MP4's first track. The index must follow the packets, so that none of them moves."""
    if not boxes:
        return
    with path.open("r+b") as file:
        for name in _PATH_TO_FORMAT:
            start, size = _find_box(file, name)
            file.seek(start)
            file.write((size + len(boxes)).to_bytes(4))
            file.seek(start + (16 if name == b"stsd" else 8))  # that one counts its entries first
        file.seek(start + size)
        rest = file.read()
        file.seek(start + size)
        file.write(boxes + rest)


def _find_box(file: IO[bytes], name: bytes) -> tuple[int, int]:
    """The start and the size of the next box with this name."""
    while True:
        start = file.tell()
        size, found, long_size = struct.unpack(">I4sQ", file.read(16))
        if found == name:
            return start, size
        file.seek((long_size if size == 1 else size) - 16, os.SEEK_CUR)


def _equirectangle(covered: Box) -> bytes:
    bounds = (covered.top, WHOLE.bottom - covered.bottom, covered.left, WHOLE.right - covered.right)
    return _box(b"equi", _FULL_BOX, struct.pack(">4I", *(round(bound * 2**32) for bound in bounds)))


def _box(name: bytes, *parts: bytes) -> bytes:
    return (8 + sum(map(len, parts))).to_bytes(4) + name + b"".join(parts)


def _colours(fractions: Sequence[int]) -> list[int]:
    return _in_units(fractions, _COLOUR_UNITS, 0xFFFF)


def _lights(fractions: Sequence[int]) -> list[int]:
    return _in_units(fractions, _LIGHT_UNITS, 0x7FFF_FFFF)


def _in_units(fractions: Sequence[int], units: int, most: int) -> list[int]:
    """`fractions` are numerators and denominators in turn."""
    pairs = zip(fractions[::2], fractions[1::2], strict=True)
    return [min(most, max(0, round(units * above / below))) if below else 0 for above, below in pairs]
