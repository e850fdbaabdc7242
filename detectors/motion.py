"""Finds things that cross the scene, and one that follows another, which single frames cannot show.

It needs no model. A mover is a patch that differs from the frames before and after it, once the camera's shift is
taken out. That works in wide, steady shots, which is where SigLIP's 224 pixels see least of the actors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from vidtext import Evidence, Frame
from vidtext.detection.toolkit import CUT_WATCH

from .tracking import movement_evidence
from .tracking.detection import Detection, Moment
from .tracking.geometry import centre, size
from .tracking.movers import MoverFinder
from .tracking.tracker import track_clip
from .tracking.trajectory import Trajectory

FRAMES_PER_SECOND = round(CUT_WATCH.frames_per_second)
MIN_TRACK_PATCHES = 4
MIN_TRAVEL_SIZES, MIN_STRAIGHTNESS = 1.0, 0.7
MAX_TRACKS = 6
MIN_EXPLAINED_SHARE = 0.3  # evidence is scaled down if the tracks hold less of all the motion than this
UPRIGHT_ASPECT = 1.2  # a travelling patch this much taller than wide is taken for a person
MOVE_WEIGHT = 0.2  # "move" is weak evidence: a lone mover is often a hand or a passer-by, not the main actor
PATCH_PROBABILITY = 0.9  # that a tracked patch is an actor


class MotionDetector:
    sampling = CUT_WATCH
    thread_safe = True

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        is_too_slow = frames[-1].seconds - frames[0].seconds > 2 * len(frames) / FRAMES_PER_SECOND
        trajectories = [] if is_too_slow else track_clip(_moments(frames))
        travellers = sorted(filter(_travels, trajectories), key=lambda one: -len(one.detections))[:MAX_TRACKS]
        tracks = [one.even_steps(FRAMES_PER_SECOND, _shape(one), PATCH_PROBABILITY) for one in travellers]
        for item in movement_evidence(tracks, steps_per_second=FRAMES_PER_SECOND):
            # Tracks that hold little of all the motion may be chance alignments in a busy picture.
            explained = _total_size(travellers) / _total_size(trajectories)
            weight = min(1, explained / MIN_EXPLAINED_SHARE) * (1 if item.object else MOVE_WEIGHT)
            mover = "person" if item.subject == "upright" and item.object in ("upright", None) else None
            if mover or item.object:
                seconds, target = round(travellers[0].detections[0].seconds, 3), item.object and "another"
                yield replace(
                    item, probability=weight * item.probability, seconds=seconds, subject=mover, object=target
                )


def _moments(frames: Sequence[Frame]) -> Iterator[Moment]:
    for frame, _, _, patches, to_scene in MoverFinder(frames[0].image.shape[0]).find(frames):
        yield Moment(frame.seconds, frame.shot, [Detection.at(frame, edges, to_scene) for edges in patches])


def _edges(trajectory: Trajectory) -> np.ndarray:
    return np.array([one.scene_edges for one in trajectory.detections])


def _total_size(trajectories: Sequence[Trajectory]) -> float:
    return sum(float(size(_edges(one)).sum()) for one in trajectories)


def _travels(trajectory: Trajectory) -> bool:
    """Whether it goes far and fairly straight, unlike a hand or a branch that moves to and fro."""
    if len(edges := _edges(trajectory)) < MIN_TRACK_PATCHES:
        return False
    points = centre(edges)
    distance, walked = np.linalg.norm(points[-1] - points[0]), np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    return bool(distance >= MIN_TRAVEL_SIZES * np.median(size(edges)) and distance >= MIN_STRAIGHTNESS * walked)


def _shape(trajectory: Trajectory) -> str:
    left, top, right, bottom = _edges(trajectory).T
    return "upright" if np.median((bottom - top) / (right - left)) >= UPRIGHT_ASPECT else "other"
