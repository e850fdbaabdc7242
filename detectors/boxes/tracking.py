"""Links the boxes of successive one-second frames into tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from vidtext import Frame

from .camera import background_shift, carry, small_grey
from .sightings import Sightings, centre, size

MAX_LINK_COST = 2.2
SIZES_PER_COST = 4  # a jump of this many box sizes costs as much as a change of size by a factor of e
COLOUR_COST = 2.5
DEPTH_SIZES = 2  # shrinking by a factor of e counts as going this far from the camera


@dataclass(frozen=True, eq=False)
class Step:
    """A box at the end of a step, and where it would be had it stood still.

    Both are in frame heights, as the camera saw the scene at the start of the shot.
    """

    edges: np.ndarray
    still_edges: np.ndarray
    duration_seconds: float
    probability: float

    @cached_property
    def velocity(self) -> np.ndarray:
        """Right, down and away from the camera, in box sizes a second.

        Only what opposite edges, or both sides, share counts: an arm stretched out moves one edge.
        """
        left, top, right, bottom = (self.edges - self.still_edges).tolist()
        sides, still_sides = ((edges[2:] - edges[:2]).clip(1e-4) for edges in (self.edges, self.still_edges))
        shift = np.array([median([left, right, 0]), median([top, bottom, 0])]) / size(self.edges)
        return np.append(shift, DEPTH_SIZES * median([*np.log(still_sides / sides), 0])) / self.duration_seconds


@dataclass(eq=False)
class Track:
    """One thing's steps, by the number of the one-second frame at which each ends."""

    label: str
    shot: int
    steps: dict[int, Step] = field(default_factory=dict)


def link_tracks(frames: Sequence[Frame], boxes: dict[int, Sightings]) -> list[Track]:
    """`boxes` holds the sure boxes of some frames, by index. A track ends at a cut or a missed box."""
    tracks: list[Track] = []
    open_tracks: dict[int, Track] = {}
    shot, to_scene = 0, np.eye(3)
    for number, ((start, before), (end, after)) in enumerate(pairwise(boxes.items()), 1):
        previous, open_tracks = open_tracks, {}
        shift = _camera_shift(frames[start : end + 1], np.vstack([before.edges, after.edges]))
        if shift is None:
            shot, to_scene = shot + 1, np.eye(3)
            continue
        height, width = frames[end].image.shape[:2]
        to_heights = np.array([width / height, 1] * 2)
        still = carry(before.edges, to_scene) * to_heights
        to_scene = to_scene @ np.linalg.inv(shift)
        if not (len(before) and len(after)):
            continue
        edges = carry(after.edges, to_scene) * to_heights
        # The camera may be following a thing, which then keeps its place in the picture.
        in_place = carry(before.edges, to_scene) * to_heights
        costs = np.minimum(_jump_costs(still, edges), _jump_costs(in_place, edges))
        likeness = _colours(frames[start].image, before.edges) @ _colours(frames[end].image, after.edges).T
        costs += COLOUR_COST * np.sqrt((1 - likeness).clip(0))
        costs[before.labels[:, None] != after.labels] = np.inf
        duration_seconds = frames[end].seconds - frames[start].seconds
        for old, new in cheapest_pairs(costs, MAX_LINK_COST):
            if old not in previous:
                previous[old] = Track(str(after.labels[new]), shot)
                tracks.append(previous[old])
            open_tracks[new] = previous[old]
            probability = min(before.probabilities[old], after.probabilities[new])
            open_tracks[new].steps[number] = Step(edges[new], still[old], duration_seconds, probability)
    return tracks


def _camera_shift(frames: Sequence[Frame], boxes: np.ndarray) -> np.ndarray | None:
    total = np.eye(3)
    for before, after in pairwise(small_grey(frame.image) for frame in frames):
        shift = background_shift(before, after, boxes)
        if shift is None:
            return None
        total = shift @ total
    return total


def _jump_costs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    old_sizes, new_sizes = size(before)[:, None], size(after)
    distances = np.linalg.norm(centre(before)[:, None] - centre(after), axis=-1)
    return distances / np.sqrt(old_sizes * new_sizes) / SIZES_PER_COST + abs(np.log(old_sizes / new_sizes))


def _colours(image: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The root of the colour histogram of each box's middle, so that a dot product is their likeness."""
    height, width = image.shape[:2]
    middles = (edges * 0.6 + np.tile(centre(edges), 2) * 0.4).clip(0, 1) * ([width - 1, height - 1] * 2)
    histograms = np.array(
        [
            cv2.calcHist([image[top : bottom + 1, left : right + 1]], [0, 1, 2], None, [4] * 3, [0, 256] * 3)
            for left, top, right, bottom in middles.astype(int)
        ]
    ).reshape(len(edges), -1)
    return np.sqrt(histograms / histograms.sum(axis=1, keepdims=True))


def cheapest_pairs(costs: np.ndarray, most: float) -> list[tuple[int, int]]:
    pairs = []
    while costs.min() < most:
        row, column = divmod(int(costs.argmin()), costs.shape[1])
        pairs.append((row, column))
        costs[row] = costs[:, column] = np.inf
    return pairs
