"""Turns decoded pictures into frames for the encoder: of one size, with square pixels, opaque and not interlaced."""

from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from vidtext.collection.cutting.display_tags import DisplayTags
from vidtext.video.colour import BACKDROP_LEVEL, has_alpha, implied_matrix, to_rgb
from vidtext.video.container import check_size
from vidtext.video.cropping import filtered
from vidtext.video.pictures import SampledPicture, orientation_of

# The numbers of matrices, primaries and transfers in ITU-T H.273.
_BT709, _UNSPECIFIED, _PAL, _NTSC, _YCGCO, _BT2020, _ICTCP = 1, 2, 5, 6, 8, 9, 14
_UNKNOWN = (0, _UNSPECIFIED, 3)
_MATRICES = {_BT709: Colorspace.ITU709, _NTSC: Colorspace.ITU601, _BT2020: Colorspace.BT2020, _ICTCP: Colorspace.BT2020}
_BLEND_FIELDS = ":".join(f"{plane}m=0 1 0 0 2 0 0 1 0:{plane}rdiv=0.25" for plane in range(4))


class Renderer:
    """The first picture decides the size and the kind of colour. HDR stays HDR, in 10 bits."""

    def __init__(self, first: SampledPicture, tags: DisplayTags, *, upright: bool) -> None:
        picture, self._tags = first.picture, tags
        self._size = _even(picture.width * first.pixel_aspect), _even(picture.height)
        self._is_hdr, self._matrix = _is_hdr(picture), _matrix_to_write(picture)
        self._format = "yuv420p10le" if self._is_hdr else "yuv420p"
        default_primaries = _BT2020 if self._is_hdr else _BT709
        self._primaries = default_primaries if picture.color_primaries in _UNKNOWN else picture.color_primaries
        self._transfer = _BT709 if picture.color_trc in _UNKNOWN else picture.color_trc
        # Turning the pixels would make the tags for 360 degrees and stereo untrue.
        self._is_turned = upright and not tags.describe_layout
        self._sideways, row_step, column_step = orientation_of(picture) if self._is_turned else (False, 1, 1)
        steps = {
            ("transpose", "cclock_flip"): self._sideways,
            ("vflip", ""): row_step < 0,
            ("hflip", ""): column_step < 0,
        }
        self._filters = tags.eye_order_filters() + [step for step, is_needed in steps.items() if is_needed]
        self._scaler, self._rgb_scaler = VideoReformatter(), VideoReformatter()

    def configure(self, stream: Any) -> None:
        context = stream.codec_context
        context.width, context.height = self._size[:: -1 if self._sideways else 1]
        context.pix_fmt, context.color_range, context.colorspace = self._format, ColorRange.MPEG, self._matrix
        context.color_primaries, context.color_trc = self._primaries, self._transfer
        if not self._is_turned:
            stream.set_display_matrix(self._tags.display_matrix())

    def render(self, sampled: SampledPicture) -> av.VideoFrame:
        picture, matrix = sampled.picture, implied_matrix(sampled.picture)
        check_size(picture.width, picture.height)
        width, height = self._fitted(picture.width * sampled.pixel_aspect, picture.height)
        if picture.interlaced_frame:
            picture = filtered(picture, ("setfield", "prog"), ("convolution", _BLEND_FIELDS))
        if self._is_hdr and has_alpha(picture):
            picture, matrix = self._flattened_hdr(picture, matrix), None
        elif not self._is_hdr and (has_alpha(picture) or _is_hdr(picture) or picture.colorspace in (_YCGCO, _ICTCP)):
            image = to_rgb(self._rgb_scaler, picture, width, height, matrix)
            picture, matrix = av.VideoFrame.from_ndarray(image, "rgb24"), None
        frame = self._scaler.reformat(
            picture,
            width,
            height,
            self._format,
            src_colorspace=matrix,
            dst_colorspace=_MATRICES[self._matrix],
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.BICUBIC,
        )
        bars = [("pad", "{}:{}:-1:-1".format(*self._size))] if (width, height) != self._size else []
        return filtered(frame, *bars, *self._filters) if bars or self._filters else frame

    def _fitted(self, width: float, height: float) -> tuple[int, int]:
        """A joined recording of another shape gets bars, and is not stretched."""
        scale = min(self._size[0] / width, self._size[1] / height)
        fitted = _even(width * scale), _even(height * scale)
        is_same_shape = all(whole - side <= 2 + 0.01 * whole for side, whole in zip(fitted, self._size, strict=True))
        return self._size if is_same_shape else fitted

    def _flattened_hdr(self, picture: av.VideoFrame, matrix: Colorspace | None) -> av.VideoFrame:
        layers = self._rgb_scaler.reformat(picture, format="rgba64le", src_colorspace=matrix).to_ndarray()
        opacity = layers[..., 3:] / np.float32(0xFFFF)
        image = opacity * layers[..., :3] + (1 - opacity) * (BACKDROP_LEVEL << 8)
        return av.VideoFrame.from_ndarray(image.astype(np.uint16), "rgb48le")


def _matrix_to_write(picture: av.VideoFrame) -> int:
    """The picture's own where players know it, since converting costs time and precision."""
    if _is_hdr(picture):
        return _ICTCP if picture.colorspace == _ICTCP else _BT2020
    is_sd = picture.colorspace in (_UNSPECIFIED, _PAL, _NTSC) and implied_matrix(picture) is None
    return _NTSC if is_sd and picture.format.name.startswith(("yuv", "nv")) else _BT709


def _is_hdr(picture: av.VideoFrame) -> bool:
    return picture.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def _even(side: float) -> int:
    return max(2, round(side) // 2 * 2)
