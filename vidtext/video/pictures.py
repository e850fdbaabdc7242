"""Turns a decoded picture into what a viewer sees: upright SDR RGB with square pixels."""

from functools import cached_property
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from vidtext.core.evidence import WHOLE, Box, Frame, Sampling
from vidtext.video.bars import bars_are_lit
from vidtext.video.colour import implied_matrix, to_rgb
from vidtext.video.container import check_size
from vidtext.video.cropping import filtered
from vidtext.video.halving import Halves
from vidtext.video.skimming import Gap
from vidtext.video.sphere import OVERSAMPLING, Panorama, projection_of
from vidtext.video.unreadable import named_errors

# By AVStereo3DType: into how many columns and rows of eyes the picture is divided.
_EYE_LAYOUTS = {1: (2, 1), 2: (1, 2)}
_WIDEST_SHAPE = 2.4  # of an ordinary picture. Two eyes in a picture of ordinary shape were squeezed to fit


class Converter:
    """Makes images of one size, since swscale sets itself up again whenever the size changes."""

    def __init__(self, short_side_pixels: int, crop: Box = WHOLE, *, both_eyes: bool = False) -> None:
        self._short_side_pixels, self._both_eyes = short_side_pixels, both_eyes
        self._crop = crop  # the part to keep, of one eye's upright picture
        self._scaler, self._field_blender = VideoReformatter(), VideoReformatter()
        self._orientation: tuple[bool, int, int] | None = None
        self._size, self._eyes = (0, 0), (1, 1)

    def convert(self, picture: av.VideoFrame, pixel_aspect: float = 1.0, halves: Halves | None = None) -> np.ndarray:
        check_size(picture.width, picture.height)
        self._orientation = self._orientation or orientation_of(picture)
        sideways, row_step, column_step = self._orientation
        self._eyes = across, down = (1, 1) if self._both_eyes else _eye_layout(picture) or self._eyes
        width, height = self._scaled_size(*_eye_size(picture, pixel_aspect, across, down), sideways)
        image = self._rgb(picture, halves, across * width, down * height)[:height, :width]
        image = (image.swapaxes(0, 1) if sideways else image)[::row_step, ::column_step]
        if bars_are_lit(image, crop := self._crop):  # they were not constant after all
            self._crop = WHOLE
            return self.convert(picture, pixel_aspect, halves)
        height, width = image.shape[:2]
        top, left = round(crop.top * height), round(crop.left * width)
        rows, columns = round((crop.bottom - crop.top) * height), round((crop.right - crop.left) * width)
        rows, columns = self._limited(rows, columns)
        return np.ascontiguousarray(image[top : top + rows, left : left + columns])

    @property
    def region(self) -> Box:
        """The part of the whole picture that the last image showed."""
        return Box(*(edge / eyes for edge, eyes in zip(self._crop, 2 * self._eyes, strict=True)))

    @cached_property
    def for_sphere(self) -> "Converter":
        return Converter(OVERSAMPLING * self._short_side_pixels)

    def _limited(self, rows: int, columns: int) -> tuple[int, int]:
        """Rounding may leave the short side a pixel too long, or nothing at all."""
        excess = max(0, min(rows, columns) - self._short_side_pixels)
        return max(1, rows - excess), max(1, columns - excess)

    def _scaled_size(self, width: float, height: float, sideways: bool) -> tuple[int, int]:
        crop = self._crop
        shares = (crop.right - crop.left, crop.bottom - crop.top)[:: -1 if sideways else 1]
        scale = min(1, self._short_side_pixels / min(width * shares[0], height * shares[1]))
        size = (max(1, round(width * scale)), max(1, round(height * scale)))
        # A stream that changes resolution keeps its shape only to within rounding.
        if not all(abs(new - old) <= 0.01 * old for new, old in zip(size, self._size, strict=True)):
            self._size = size
        return self._size

    def _rgb(self, picture: av.VideoFrame, halves: Halves | None, width: int, height: int) -> np.ndarray:
        matrix = implied_matrix(picture)
        picture = halves.at_least(width, height) if halves else picture
        if picture.interlaced_frame:
            picture = _whole_line_pairs(picture)
            rows = max(1, picture.height // 2)
            picture = self._field_blender.reformat(picture, height=rows, interpolation=Interpolation.AREA, threads=1)
        return to_rgb(self._scaler, picture, width, height, matrix)


class SampledPicture(NamedTuple):
    """A decoded picture, which can be made into a frame for any sampling of its pass."""

    picture: av.VideoFrame
    seconds: float
    pixel_aspect: float
    wanted_by: list[Sampling]
    converters: dict[Sampling, Converter]
    halves: Halves | None = None
    source_name: str = ""  # for errors
    gap: Gap | None = None  # set if a skim passed over the pictures before it

    def frame(self, sampling: Sampling) -> Frame:
        converter = self.converters[sampling]
        with named_errors(self.source_name):
            image = converter.convert(self.picture, self.pixel_aspect, self.halves)
            if projection := projection_of(self.picture):
                sphere = converter.for_sphere.convert(self.picture, self.pixel_aspect)
                return Panorama(image, self.seconds, sphere, projection)
        return Frame(image, self.seconds, region=converter.region)


def shown_size(picture: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    """Its width and height, upright and with square pixels."""
    width, height = round(picture.width * pixel_aspect), picture.height
    return (height, width) if orientation_of(picture)[0] else (width, height)


def _whole_line_pairs(picture: av.VideoFrame) -> av.VideoFrame:
    """The picture without its interlacing flag, which makes swscale scale each field apart, and without odd lines."""
    rows = picture.height // 4 * 4 or picture.height  # a pair of colour lines may span four
    return filtered(picture, ("setfield", "prog"), ("crop", f"h={rows}:y=0:exact=1"))


def _eye_layout(picture: av.VideoFrame) -> tuple[int, int] | None:
    """None if this picture does not say. An encoder may tag only its keyframes."""
    stereo = picture.side_data.get("STEREO3D")
    return None if stereo is None else _EYE_LAYOUTS.get(int(np.frombuffer(bytes(stereo), np.int32, 1)[0]), (1, 1))


def _eye_size(picture: av.VideoFrame, pixel_aspect: float, across: int, down: int) -> tuple[float, float]:
    """One eye's width and height, with square pixels."""
    width, height = picture.width * pixel_aspect, picture.height
    is_squeezed = (across > 1 and width / height < _WIDEST_SHAPE) or (down > 1 and 2 * width / height > _WIDEST_SHAPE)
    return (width, height) if is_squeezed else (width / across, height / down)


def orientation_of(picture: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to swap the axes, then the steps along rows and columns: any quarter turn or mirror."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sideways = abs(b) > abs(a)
    down, across = (b, c) if sideways else (d, a)
    return sideways, -1 if down < 0 else 1, -1 if across < 0 else 1
