"""Flat views of a 360-degree picture."""

from dataclasses import dataclass
from functools import lru_cache

import av
import numpy as np

from vidtext.core.evidence import Frame

FIELD_DEGREES = 90
OVERSAMPLING = 2  # a view covers half of a panorama's height
_EQUIRECTANGULAR = bytes(4)  # the projection, with which AVSphericalMapping opens


@dataclass(frozen=True, eq=False)
class Panorama(Frame):
    """A frame of a video that is tagged as spherical. `sphere` is the whole of it, at a size that suits its views."""

    sphere: np.ndarray

    def view(self, yaw_degrees: float, pitch_degrees: float) -> Frame:
        """What an ordinary camera would see, turned right and up by these."""
        import cv2  # slow to import, and few videos need it

        across, down = _view_map(*self.sphere.shape[:2], min(self.image.shape[:2]), yaw_degrees, pitch_degrees)
        return Frame(cv2.remap(self.sphere, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP), self.seconds)


def is_spherical(picture: av.VideoFrame) -> bool:
    mapping = picture.side_data.get("SPHERICAL")
    return mapping is not None and bytes(mapping).startswith(_EQUIRECTANGULAR)


@lru_cache(64)
def _view_map(rows: int, columns: int, side: int, yaw_degrees: float, pitch_degrees: float) -> tuple[np.ndarray, ...]:
    """Where in the panorama each pixel of a square view lies."""
    right, up = np.meshgrid(*np.outer([1, -1], np.linspace(-1, 1, side) * np.tan(np.radians(FIELD_DEGREES / 2))))
    pitch = np.radians(pitch_degrees)
    ahead, up = np.cos(pitch) - up * np.sin(pitch), np.sin(pitch) + up * np.cos(pitch)
    longitude, latitude = np.arctan2(right, ahead) + np.radians(yaw_degrees), np.arctan2(up, np.hypot(right, ahead))
    across, down = (longitude / (2 * np.pi) + 0.5) % 1 * columns - 0.5, (0.5 - latitude / np.pi) * rows - 0.5
    return across.astype(np.float32), down.clip(0, rows - 1).astype(np.float32)
