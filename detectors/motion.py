"""Finds things that cross the scene, and one that follows another, which single frames cannot show.

It needs no model. A mover is a patch that differs from the frames before and after it, once the camera's shift is
taken out. That works in wide, steady shots, which is where SigLIP's 224 pixels see least of the actors.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from vidtext import Evidence, Frame
from vidtext.detection.toolkit import CUT_WATCH

from .tracking import Step, Track, background_shift, link, movement_evidence, moving_patches

FRAMES_PER_SECOND = round(CUT_WATCH.frames_per_second)
MAX_LINK_COST = 1.1
MIN_TRACK_PATCHES = 4
MIN_TRAVEL_SIZES, MIN_STRAIGHTNESS = 1.0, 0.7
MAX_TRACKS = 6
MIN_EXPLAINED_SHARE = 0.3  # evidence is scaled down if the tracks hold less of all the motion than this
UPRIGHT_ASPECT = 1.2  # a travelling patch this much taller than wide is taken for a person
MOVE_WEIGHT = 0.2  # "move" is weak evidence: a lone mover is often a hand or a passer-by, not the main actor
PATCH_PROBABILITY = 0.9  # that a tracked patch is an actor

# One mover's patches by frame index. A patch is x, y and size in the scene's pixels, and height over width.
Trajectory = dict[int, np.ndarray]


class MotionDetector:
    sampling = CUT_WATCH
    thread_safe = True

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        if (
            len(frames) < MIN_TRACK_PATCHES + 2
            or frames[-1].seconds - frames[0].seconds > 2 * len(frames) / FRAMES_PER_SECOND
        ):
            return
        trajectories = link(_patches(frames), _link_costs, max_cost=MAX_LINK_COST, max_missed_frames=1)
        travellers = sorted(filter(_travels, trajectories), key=len, reverse=True)[:MAX_TRACKS]
        for item in movement_evidence(
            [_track(trajectory) for trajectory in travellers], steps_per_second=FRAMES_PER_SECOND
        ):
            # Tracks that hold little of all the motion may be chance alignments in a busy picture.
            explained = sum(map(_total_size, travellers)) / sum(map(_total_size, trajectories))
            probability = (
                item.probability * min(1, explained / MIN_EXPLAINED_SHARE) * (1 if item.object else MOVE_WEIGHT)
            )
            mover = "person" if item.subject == "upright" and item.object in ("upright", None) else None
            if mover or item.object:
                seconds = round(frames[min(travellers[0])].seconds, 3)
                yield Evidence(
                    item.label,
                    "activity",
                    probability,
                    seconds=seconds,
                    subject=mover,
                    object=item.object and "another",
                )


def _total_size(trajectory: Trajectory) -> float:
    return sum(size for _, _, size, _ in trajectory.values())


def _patches(frames: Sequence[Frame]) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each frame's index and largest patches, except where too much has changed."""
    size = frames[0].image.shape[1::-1]
    greys = [cv2.resize(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), size) for frame in frames]
    shifts = np.array([background_shift(before, after) for before, after in pairwise(greys)])
    origins = np.cumsum(shifts, axis=0)
    for index in range(1, len(frames) - 1):
        found = moving_patches(greys[index - 1 : index + 2], shifts[index - 1 : index + 1])
        if found is None:
            continue
        edges, centres = found
        widths, heights = (edges[:, 2:] - edges[:, :2]).T
        sizes = np.sqrt(widths * heights)
        yield index, list(np.column_stack([centres - origins[index - 1], sizes + 2, heights / widths]))


def _link_costs(trajectories: list[Trajectory], patches: Sequence[np.ndarray], index: int) -> np.ndarray:
    """How far each patch is, in place and in size, from where each trajectory was heading."""
    expected, found = np.array([_expected(each, index) for each in trajectories])[:, None], np.array(patches)
    misses = np.linalg.norm(expected[..., :2] - found[:, :2], axis=-1) / (expected[..., 2] + found[:, 2])
    return misses + np.abs(np.log(expected[..., 2] / found[:, 2])) / 2


def _expected(trajectory: Trajectory, index: int) -> np.ndarray:
    recent = list(trajectory)[-3:]
    first, last = recent[0], recent[-1]
    return trajectory[last] + (trajectory[last] - trajectory[first]) * [1, 1, 0, 0] * (index - last) / max(
        last - first, 1
    )


def _travels(trajectory: Trajectory) -> bool:
    """Whether it goes far and fairly straight, unlike a hand or a branch that moves to and fro."""
    if len(trajectory) < MIN_TRACK_PATCHES:
        return False
    points = np.array(list(trajectory.values()))
    distance = np.linalg.norm(points[-1, :2] - points[0, :2])
    walked = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1).sum()
    return bool(distance >= MIN_TRAVEL_SIZES * np.median(points[:, 2]) and distance >= MIN_STRAIGHTNESS * walked)


def _track(trajectory: Trajectory) -> Track:
    """A patch's outline flickers, so each step spans two frames and the size is held steady."""
    indices, points = np.arange(min(trajectory), max(trajectory) + 1), np.array(list(trajectory.values()))
    centres = np.column_stack([np.interp(indices, list(trajectory), points[:, axis]) for axis in (0, 1)])
    half = np.median(points[:, 2]) / 2
    edges = np.hstack([centres - half, centres + half])
    steps = {
        int(indices[at]): Step(edges[at], edges[at - 2], 2 / FRAMES_PER_SECOND, PATCH_PROBABILITY)
        for at in range(2, len(edges))
    }
    return Track("upright" if np.median(points[:, 3]) >= UPRIGHT_ASPECT else "other", 0, steps)
