"""Halves a large picture until it is near the size wanted. That is far quicker than scaling it in one step."""

import av
import cv2
import numpy as np

_FORMATS = ("yuv420p", "yuvj420p")
_MIN_SHRINK = 2.5  # a half that is hardly larger than the frame would make the frame softer


class Halves:
    """A picture and its halves, each made once, for all the samplings that want it."""

    def __init__(self, picture: av.VideoFrame) -> None:
        self._levels = [picture]

    def at_least(self, width: int, height: int) -> av.VideoFrame:
        level, picture = 0, self._levels[0]
        if picture.format.name not in _FORMATS or picture.interlaced_frame:
            return picture
        while (
            min(picture.width / width, picture.height / height) >= _MIN_SHRINK
            and not (picture.width | picture.height) % 4
        ):
            if (level := level + 1) == len(self._levels):
                self._levels.append(_halved(picture))
            picture = self._levels[level]
        return picture


def _halved(picture: av.VideoFrame) -> av.VideoFrame:
    half = av.VideoFrame(picture.width // 2, picture.height // 2, picture.format.name)
    half.colorspace, half.color_range, half.color_trc = picture.colorspace, picture.color_range, picture.color_trc
    for source, target in zip(map(_pixels, picture.planes), map(_pixels, half.planes), strict=True):
        target[:] = cv2.resize(source, target.shape[::-1], interpolation=cv2.INTER_AREA)
    return half


def _pixels(plane: av.video.plane.VideoPlane) -> np.ndarray:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
