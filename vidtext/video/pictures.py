"""Turns a decoded picture into what a viewer sees: upright SDR RGB with square pixels."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import av
import av.filter
import numpy as np
from av.video.reformatter import Colorspace, ColorTrc, Interpolation, VideoReformatter

from vidtext.core.evidence import WHOLE, Box, Frame, Sampling
from vidtext.video.bars import bars_are_lit
from vidtext.video.container import check_size
from vidtext.video.halving import Halves
from vidtext.video.hdr import tone_map
from vidtext.video.sphere import OVERSAMPLING, Panorama, is_spherical

_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_UNSPECIFIED_MATRIX = 2  # AVCOL_SPC_UNSPECIFIED
_FILTER = Interpolation.BILINEAR  # swscale widens it when shrinking, so it does not alias


class Converter:
    """Makes images of one size, since swscale sets itself up again whenever the size changes."""

    def __init__(self, short_side_pixels: int, crop: Box = WHOLE) -> None:
        self._short_side_pixels = short_side_pixels
        self.crop = crop  # the part to keep, of the upright picture
        self._scaler, self._field_blender = VideoReformatter(), VideoReformatter()
        self._orientation: tuple[bool, int, int] | None = None
        self._size = (0, 0)

    def convert(self, picture: av.VideoFrame, pixel_aspect: float = 1.0, halves: Halves | None = None) -> np.ndarray:
        check_size(picture.width, picture.height)
        self._orientation = self._orientation or _orientation(picture)
        sideways, row_step, column_step = self._orientation
        size = self._scaled_size(picture.width * pixel_aspect, picture.height, sideways)
        image = self._rgb(picture, halves, *size)
        image = (image.swapaxes(0, 1) if sideways else image)[::row_step, ::column_step]
        if bars_are_lit(image, crop := self.crop):  # they were not constant after all
            self.crop = WHOLE
            return self.convert(picture, pixel_aspect, halves)
        height, width = image.shape[:2]
        top, left = round(crop.top * height), round(crop.left * width)
        rows, columns = round((crop.bottom - crop.top) * height), round((crop.right - crop.left) * width)
        rows, columns = self._limited(rows, columns)
        return np.ascontiguousarray(image[top : top + rows, left : left + columns])

    @cached_property
    def for_sphere(self) -> "Converter":
        return Converter(OVERSAMPLING * self._short_side_pixels)

    def _limited(self, rows: int, columns: int) -> tuple[int, int]:
        """Rounding may leave the short side a pixel too long, or nothing at all."""
        excess = max(0, min(rows, columns) - self._short_side_pixels)
        return max(1, rows - excess), max(1, columns - excess)

    def _scaled_size(self, width: float, height: float, sideways: bool) -> tuple[int, int]:
        crop = self.crop
        shares = (crop.right - crop.left, crop.bottom - crop.top)[:: -1 if sideways else 1]
        scale = min(1, self._short_side_pixels / min(width * shares[0], height * shares[1]))
        size = (max(1, round(width * scale)), max(1, round(height * scale)))
        # A stream that changes resolution keeps its shape only to within rounding.
        if not all(abs(new - old) <= 0.01 * old for new, old in zip(size, self._size, strict=True)):
            self._size = size
        return self._size

    def _rgb(self, picture: av.VideoFrame, halves: Halves | None, width: int, height: int) -> np.ndarray:
        # Players take untagged HD for BT.709, where swscale would take it for BT.601.
        is_hd = max(picture.width, picture.height) >= 1280 or min(picture.width, picture.height) > 576
        untagged = picture.colorspace == _UNSPECIFIED_MATRIX and picture.format.name.startswith(("yuv4", "nv"))
        transfer = picture.color_trc
        picture = halves.at_least(width, height) if halves else picture
        if picture.interlaced_frame:
            picture = _whole_line_pairs(picture)
            rows = max(1, picture.height // 2)
            picture = self._field_blender.reformat(picture, height=rows, interpolation=Interpolation.AREA, threads=1)
        image = self._scaler.reformat(
            picture,
            width,
            height,
            "rgb48le" if transfer in _HDR_TRANSFERS else "rgb24",
            src_colorspace=Colorspace.ITU709 if untagged and is_hd else None,
            interpolation=_FILTER,
            threads=1,
        ).to_ndarray()
        return tone_map(image, hlg=transfer == ColorTrc.ARIB_STD_B67) if transfer in _HDR_TRANSFERS else image


class Shot(NamedTuple):
    """A decoded picture, which can be made into a frame for any sampling of its pass."""

    picture: av.VideoFrame
    seconds: float
    pixel_aspect: float
    wanted_by: list[Sampling]
    converters: dict[Sampling, Converter]
    halves: Halves | None = None  # they give a slightly softer frame, so only a skim has them

    def frame(self, sampling: Sampling) -> Frame:
        converter = self.converters[sampling]
        image = converter.convert(self.picture, self.pixel_aspect, self.halves)
        if is_spherical(self.picture):
            return Panorama(image, self.seconds, converter.for_sphere.convert(self.picture, self.pixel_aspect))
        return Frame(image, self.seconds, region=converter.crop)


def shown_size(picture: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    """Its width and height, upright and with square pixels."""
    width, height = round(picture.width * pixel_aspect), picture.height
    return (height, width) if _orientation(picture)[0] else (width, height)


def _whole_line_pairs(picture: av.VideoFrame) -> av.VideoFrame:
    """The picture without its interlacing flag, which makes swscale scale each field apart, and without odd lines."""
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=picture.width, height=picture.height, format=picture.format, time_base=Fraction(1, av.time_base)
    )
    rows = picture.height // 4 * 4 or picture.height  # a pair of colour lines may span four
    crop = graph.add("crop", f"h={rows}:y=0:exact=1")
    graph.link_nodes(source, graph.add("setfield", "prog"), crop, graph.add("buffersink")).configure()
    graph.vpush(picture)
    return graph.vpull()


def _orientation(picture: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to swap the axes, then the steps along rows and columns: any quarter turn or mirror."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sideways = abs(b) > abs(a)
    down, across = (b, c) if sideways else (d, a)
    return sideways, -1 if down < 0 else 1, -1 if across < 0 else 1
