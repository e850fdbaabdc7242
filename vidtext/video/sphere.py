"""Flat views of a 360-degree picture."""

import struct
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import av
import numpy as np

from vidtext.core.evidence import WHOLE, Box, Frame

FIELD_DEGREES = 90
OVERSAMPLING = 2  # a view covers half of a panorama's height
_EQUIRECTANGULAR, _CUBE, _TILE, _HALF = range(4)  # FFmpeg's AVSphericalProjection
_MAPPING = struct.Struct("4i4I")  # its AVSphericalMapping: the projection, three angles and four bounds
# A cube's faces lie in two rows: right, left, up; down, front, back. These are the yaw and the pitch of each.
_FACES = ((90, 0), (-90, 0), (0, 90), (0, -90), (0, 0), (180, 0))


class Projection(NamedTuple):
    """How a picture lies on the sphere."""

    is_cube: bool
    pose_degrees: tuple[float, ...]  # the yaw, pitch and roll by which a player turns the sphere
    covered: Box  # the part of a whole equirectangular picture that it holds


@dataclass(frozen=True, eq=False)
class Panorama(Frame):
    """A frame of a video that is tagged as spherical. `sphere` is the whole of it, at a size that suits its views."""

    sphere: np.ndarray
    projection: Projection

    def view(self, yaw_degrees: float, pitch_degrees: float) -> Frame:
        """What an ordinary, level camera would see, turned right and up by these."""
        import cv2  # slow to import, and few videos need it

        side = min(self.image.shape[:2])
        across, down = _view_map(self.projection, *self.sphere.shape[:2], side, yaw_degrees, pitch_degrees)
        border = cv2.BORDER_WRAP if self.projection.covered == WHOLE else cv2.BORDER_CONSTANT
        return Frame(
            cv2.remap(self.sphere, across, down, cv2.INTER_LINEAR, borderMode=border), self.seconds, shot=self.shot
        )


def projection_of(picture: av.VideoFrame) -> Projection | None:
    """None for a flat picture."""
    if (mapping := picture.side_data.get("SPHERICAL")) is None:
        return None
    kind, *numbers = _MAPPING.unpack_from(bytes(mapping))
    left, top, right, bottom = (bound / 2**32 for bound in numbers[3:])
    covered = {_TILE: Box(left, top, 1 - right, 1 - bottom), _HALF: Box(0.25, 0, 0.75, 1)}.get(kind, WHOLE)
    pose = tuple(angle / 2**16 for angle in numbers[:3])
    return Projection(kind == _CUBE, pose, covered) if kind in (_EQUIRECTANGULAR, _CUBE, _TILE, _HALF) else None


@lru_cache(64)
def _view_map(
    projection: Projection, rows: int, columns: int, side: int, yaw_degrees: float, pitch_degrees: float
) -> tuple[np.ndarray, np.ndarray]:
    """Where in the panorama each pixel of a square view lies."""
    right, up = np.meshgrid(*np.outer([1, -1], np.linspace(-1, 1, side) * np.tan(np.radians(FIELD_DEGREES / 2))))
    turn = _rotation(*projection.pose_degrees).T @ _rotation(yaw_degrees, pitch_degrees)
    rays = np.dstack([right, up, np.ones_like(up)]) @ turn.T
    across, down = _on_cube(rays, columns / 3) if projection.is_cube else _on_equirectangle(rays, projection.covered)
    return (across * columns - 0.5).astype(np.float32), (down * rows - 0.5).clip(0, rows - 1).astype(np.float32)


def _on_equirectangle(rays: np.ndarray, covered: Box) -> tuple[np.ndarray, np.ndarray]:
    right, up, ahead = np.moveaxis(rays, -1, 0)
    across, down = np.arctan2(right, ahead) / (2 * np.pi) + 0.5, 0.5 - np.arctan2(up, np.hypot(right, ahead)) / np.pi
    across, down = (
        (across - covered.left) / (covered.right - covered.left),
        (down - covered.top) / (covered.bottom - covered.top),
    )
    return np.where((down >= 0) & (down <= 1), across, -1), down


def _on_cube(rays: np.ndarray, face_pixels: float) -> tuple[np.ndarray, np.ndarray]:
    by_face = np.array([rays @ _rotation(*face) for face in _FACES])
    faces = by_face[..., 2].argmax(axis=0)
    right, up, ahead = np.moveaxis(np.take_along_axis(by_face, faces[None, ..., None], 0)[0], -1, 0)
    inside = 1 - 1 / face_pixels  # so that no pixel is blended with those of the next face
    return (faces % 3 + (1 + inside * right / ahead) / 2) / 3, (faces // 3 + (1 - inside * up / ahead) / 2) / 2


def _rotation(yaw_degrees: float, pitch_degrees: float, roll_degrees: float = 0) -> np.ndarray:
    """On the axes right, up and ahead. It rolls clockwise, then turns what is ahead upwards, and then to the right."""
    turn = np.eye(3)
    for degrees, (towards, away) in ((yaw_degrees, (0, 2)), (pitch_degrees, (1, 2)), (roll_degrees, (0, 1))):
        step, cos, sin = np.eye(3), np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        step[np.ix_([towards, away], [towards, away])] = [[cos, sin], [-sin, cos]]
        turn = turn @ step
    return turn
