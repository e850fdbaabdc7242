"""Scales a decoded picture to 8-bit SDR RGB, whatever its colour matrix, range, transfer and transparency."""

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from vidtext.video.hdr import tone_map

BACKDROP_LEVEL = 128  # behind what is transparent; both dark and light drawings show on it
_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_FILTER = Interpolation.BILINEAR  # swscale widens it when shrinking, so it does not alias
# The numbers of matrices in ITU-T H.273.
_UNSPECIFIED, _YCGCO, _ICTCP = 2, 8, 14
_KNOWN_TO_SWSCALE = (0, 1, 2, 4, 5, 6, 7, 9)
_CHROMA_ZERO = np.array([0, 1 << 15, 1 << 15], np.float32)
_YCGCO_TO_RGB = np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]])
# ITU-R BT.2100 gives these from L'M'S' to ICtCp.
_PQ_TO_LMS = np.linalg.inv(np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096)
_HLG_TO_LMS = np.linalg.inv(np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096)


def implied_matrix(picture: av.VideoFrame) -> Colorspace | None:
    """The matrix to use in place of the picture's own. Players take untagged HD for BT.709, and swscale would not."""
    if picture.format.is_rgb or picture.format.has_palette:
        return None
    if picture.colorspace not in _KNOWN_TO_SWSCALE:
        return Colorspace.BT2020 if picture.color_trc in _HDR_TRANSFERS else Colorspace.ITU709
    is_hd = max(picture.width, picture.height) >= 1280 or min(picture.width, picture.height) > 576
    return Colorspace.ITU709 if picture.colorspace == _UNSPECIFIED and is_hd else None


def to_rgb(
    scaler: VideoReformatter, picture: av.VideoFrame, width: int, height: int, matrix: Colorspace | None
) -> np.ndarray:
    """`matrix` is the `implied_matrix` of the picture as it was decoded, before any change of size."""
    is_hdr, is_hlg = picture.color_trc in _HDR_TRANSFERS, picture.color_trc == ColorTrc.ARIB_STD_B67

    def scaled(pixel_format: str, **options: int | None) -> np.ndarray:
        options |= {"src_colorspace": matrix, "interpolation": _FILTER, "threads": 1}
        return scaler.reformat(picture, width, height, pixel_format, **options).to_ndarray()

    if matrix is not None and picture.colorspace in (_YCGCO, _ICTCP):  # swscale only scales these
        is_ictcp = picture.colorspace == _ICTCP
        ranges = {"src_color_range": picture.color_range or ColorRange.MPEG, "dst_color_range": ColorRange.JPEG}
        planes = scaled("yuv444p16le", dst_colorspace=matrix, **ranges) - _CHROMA_ZERO
        inverse = (_HLG_TO_LMS if is_hlg else _PQ_TO_LMS) if is_ictcp else _YCGCO_TO_RGB
        wide = (planes @ inverse.T.astype(np.float32)).clip(0, 0xFFFF).astype(np.uint16)
        return tone_map(wide, hlg=is_hlg, lms=is_ictcp) if is_hdr or is_ictcp else (wide >> 8).astype(np.uint8)
    image = tone_map(scaled("rgb48le"), hlg=is_hlg) if is_hdr else None
    if not has_alpha(picture):
        return scaled("rgb24") if image is None else image
    layers = scaled("rgba")
    opacity = layers[..., 3:] / np.float32(255)
    colours = layers[..., :3] if image is None else image
    return (opacity * colours + (1 - opacity) * BACKDROP_LEVEL + 0.5).astype(np.uint8)


def has_alpha(picture: av.VideoFrame) -> bool:
    return picture.format.has_palette or any(component.is_alpha for component in picture.format.components)
