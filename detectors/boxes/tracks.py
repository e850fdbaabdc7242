"""Makes tracks of boxes, matching them by class, place, size and colour."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from vidtext import Frame

from ..tracking import Step, Track, background_transform, link
from ..tracking.appearance import colours
from ..tracking.geometry import centre, size, transformed
from .sightings import Sightings

GREY_LONG_SIDE_PIXELS = 320
MAX_LINK_COST = 2.2
SIZES_PER_COST = 4  # a jump of this many box sizes costs as much as a change of size by a factor of e
COLOUR_COST = 2.5


class Detection(NamedTuple):
    label: str
    probability: float
    edges: np.ndarray  # as fractions of the frame
    colours: np.ndarray
    seconds: float
    shot: int
    to_scene: np.ndarray  # the map from its frame to the shot's first, measured in frame heights

    @property
    def scene_edges(self) -> np.ndarray:
        return transformed(self.edges, self.to_scene)


def box_tracks(frames: Sequence[Frame], boxes: dict[int, Sightings]) -> list[Track]:
    """`boxes` holds the confident boxes of some frames, by index. A track ends at a cut or a missed box."""
    trajectories = link(enumerate(_detections(frames, boxes)), _link_costs, max_cost=MAX_LINK_COST)
    return [_track(trajectory) for trajectory in trajectories if len(trajectory) > 1]


def _detections(frames: Sequence[Frame], boxes: dict[int, Sightings]) -> Iterator[list[Detection]]:
    shot, to_first_frame, previous = 0, np.eye(3), None
    for index, found in boxes.items():
        if previous is not None:
            motion = _camera_motion(frames[previous : index + 1], np.vstack([boxes[previous].edges, found.edges]))
            if motion is None:
                shot, to_first_frame = shot + 1, np.eye(3)
            else:
                to_first_frame = to_first_frame @ np.linalg.inv(motion)
        previous, frame = index, frames[index]
        to_scene = np.diag([frame.image.shape[1] / frame.image.shape[0], 1, 1]) @ to_first_frame
        yield [
            Detection(str(label), probability, edges, colours(frame.image, edges), frame.seconds, shot, to_scene)
            for label, probability, edges in zip(found.labels, found.probabilities, found.edges, strict=True)
        ]


def _link_costs(trajectories: list[dict[int, Detection]], new: Sequence[Detection], number: int) -> np.ndarray:
    old = [trajectory[number - 1] for trajectory in trajectories]
    edges = np.array([each.scene_edges for each in new])
    fixed_in_scene = np.array([each.scene_edges for each in old])
    # A thing that the camera follows keeps its place in the picture instead.
    fixed_in_picture = transformed(np.array([each.edges for each in old]), new[0].to_scene)
    costs = np.minimum(_jump_costs(fixed_in_scene, edges), _jump_costs(fixed_in_picture, edges))
    likeness = np.array([each.colours for each in old]) @ np.array([each.colours for each in new]).T
    costs += COLOUR_COST * np.sqrt((1 - likeness).clip(0))
    return np.where([[(a.label, a.shot) == (b.label, b.shot) for b in new] for a in old], costs, np.inf)


def _track(trajectory: dict[int, Detection]) -> Track:
    steps = {
        number: Step(new.scene_edges, old.scene_edges, new.seconds - old.seconds, min(old.probability, new.probability))
        for (_, old), (number, new) in pairwise(trajectory.items())
    }
    first = next(iter(trajectory.values()))
    return Track(first.label, first.shot, steps)


def _camera_motion(frames: Sequence[Frame], boxes: np.ndarray) -> np.ndarray | None:
    """From the first frame to the last; None if there is a cut between them."""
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


def _jump_costs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    old_sizes, new_sizes = size(before)[:, None], size(after)
    distances = np.linalg.norm(centre(before)[:, None] - centre(after), axis=-1)
    return distances / np.sqrt(old_sizes * new_sizes) / SIZES_PER_COST + abs(np.log(old_sizes / new_sizes))
