"""Tracks a model's boxes, against a background that may pan and zoom."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from vidtext import Frame

from ..tracking import Step, Track, background_transform
from ..tracking.detection import Detection, Moment
from ..tracking.tracker import track_clip
from ..tracking.trajectory import Trajectory
from .sightings import Sightings

GREY_LONG_SIDE_PIXELS = 320


def box_tracks(frames: Sequence[Frame], boxes: dict[int, Sightings]) -> list[Track]:
    """`boxes` holds the confident boxes of some frames, by index. Each track lies within one shot."""
    numbers = {frames[index].seconds: number for number, index in enumerate(boxes)}
    return [track for one in track_clip(_moments(frames, boxes)) for track in _tracks(one, numbers)]


def _moments(frames: Sequence[Frame], boxes: dict[int, Sightings]) -> Iterator[Moment]:
    """Where the camera cannot be followed, places cannot be compared, so that counts as a new shot too."""
    shot, to_scene, previous = 0, np.eye(3), None
    for index, found in boxes.items():
        if previous is not None:
            motion = _camera_motion(frames[previous : index + 1], np.vstack([boxes[previous].edges, found.edges]))
            shot, to_scene = (shot + 1, np.eye(3)) if motion is None else (shot, to_scene @ np.linalg.inv(motion))
        previous, frame = index, frames[index]
        detections = [
            Detection.at(frame, edges, to_scene)._replace(
                shot=shot, label=str(label), probability=probability, is_sure=True
            )
            for label, probability, edges in zip(found.labels, found.probabilities, found.edges, strict=True)
        ]
        yield Moment(frame.seconds, shot, detections)


def _tracks(trajectory: Trajectory, numbers: dict[float, int]) -> list[Track]:
    steps: dict[int, dict[int, Step]] = {}
    for old, new in pairwise(trajectory.detections):
        if old.shot == new.shot:
            step = Step(
                new.scene_edges, old.scene_edges, new.seconds - old.seconds, min(old.probability, new.probability)
            )
            steps.setdefault(new.shot, {})[numbers[new.seconds]] = step
    return [Track(trajectory.label, shot, found) for shot, found in steps.items()]


def _camera_motion(frames: Sequence[Frame], boxes: np.ndarray) -> np.ndarray | None:
    """From the first frame to the last; None if it cannot be followed."""
    if frames[0].shot != frames[-1].shot:
        return None
    total = np.eye(3)
    for before, after in pairwise(_small_grey(frame.image) for frame in frames):
        transform = background_transform(before, after, boxes)
        if transform is None:
            return None
        total = transform @ total
    return total


def _small_grey(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    scale = GREY_LONG_SIDE_PIXELS / max(height, width)
    shape = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), shape, interpolation=cv2.INTER_AREA)
