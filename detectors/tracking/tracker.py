"""Links detections into trajectories, which outlast a missed box, a moment out of sight, and a cut away and back."""

import itertools
from collections.abc import Iterable

import numpy as np

from .assignment import assign
from .detection import Detection, Moment
from .geometry import centre, overlap, size
from .trajectory import Trajectory

LOST_SECONDS = {True: 2.1, False: 0.8}  # for a proven trajectory, and for any other
CLOSE_UP_SIZE, CLOSE_UP_LOST_SECONDS = 0.55, 5  # one who fills the picture is often not recognised, but seldom gone
OFF_CAMERA_SECONDS = 15  # so long may a shot of something else last
KEPT_SECONDS = 8  # of each trajectory, for telling who follows whom
MAX_COST = 2.2
SIZES_PER_SECOND = 1.2  # how fast the doubt about a trajectory's place grows
USUAL_STEP_SECONDS = 1 / 3  # between frames that are further apart, the doubt is greater in proportion
TURN_SIZES = 0.3  # stopping counts as this much of a miss
COLOUR_COST, SIZE_COST = 1.5, 1.2
SAME_COLOURS = 0.93  # the likeness that identifies somebody after a cut
HIDDEN_OVERLAP = 0.5


def track_clip(moments: Iterable[Moment]) -> list[Trajectory]:
    """Every trajectory of a short clip, proven or not."""
    tracker, found = Tracker(), dict[Trajectory, None]()
    for moment in moments:
        tracker.add(moment)
        found |= dict.fromkeys(tracker.trajectories)
    return list(found)


class Tracker:
    def __init__(self) -> None:
        self.trajectories: list[Trajectory] = []
        self._numbers = itertools.count(1)
        self._shot, self._seconds, self._step_seconds = 0, 0.0, 0.0

    def proven(self) -> list[Trajectory]:
        return [one for one in self.trajectories if one.is_proven]

    def add(self, moment: Moment) -> None:
        self._shot, self._seconds, self._step_seconds = moment.shot, moment.seconds, moment.seconds - self._seconds
        self.trajectories = [one for one in self.trajectories if one.is_proven or self._is_live(one)]
        live = list(filter(self._is_live, self.trajectories))
        sure, doubtful = ([one for one in moment.detections if one.is_sure == wanted] for wanted in (True, False))
        proven, others = ([one for one in live if one.is_proven == wanted] for wanted in (True, False))
        # Proven trajectories and sure boxes go first, so that a stray one cannot take their match.
        for trajectories, detections in ((proven, sure), (others, sure), (proven, doubtful), (others, doubtful)):
            self._match(trajectories, detections)
        boxes = [one.last.edges for one in live if one.last.seconds == moment.seconds and one.last.label]
        for unseen in proven:
            if any(overlap(edges, unseen.last.edges) > HIDDEN_OVERLAP for edges in boxes):
                unseen.present_seconds = min(moment.seconds, unseen.last.seconds + KEPT_SECONDS)
        taken = [one.last.edges for one in live if one.is_proven] + [one.edges for one in sure]
        apart = [one for one in doubtful if all(overlap(one.edges, edges) < HIDDEN_OVERLAP for edges in taken)]
        for detection in sure + apart:
            self._start(detection)

    def forget_old(self) -> None:
        self.trajectories = [
            one for one in self.trajectories if self._seconds - one.present_seconds < OFF_CAMERA_SECONDS
        ]
        for one in self.trajectories:
            del one.detections[: sum(old.seconds < self._seconds - KEPT_SECONDS for old in one.detections[:-1])]

    def _is_live(self, trajectory: Trajectory) -> bool:
        is_close_up = trajectory.is_proven and size(trajectory.last.edges) >= CLOSE_UP_SIZE
        patience = CLOSE_UP_LOST_SECONDS if is_close_up else LOST_SECONDS[trajectory.is_proven]
        unseen_seconds = self._seconds - trajectory.present_seconds
        return trajectory.last.shot == self._shot and unseen_seconds <= max(
            patience, min(self._step_seconds, LOST_SECONDS[True])
        )

    def _match(self, trajectories: list[Trajectory], detections: list[Detection]) -> None:
        """Both lists lose what is matched."""
        if trajectories and detections:
            matches = assign(np.array([self._costs(one, detections) for one in trajectories]), MAX_COST)
            for column, row in matches.items():
                trajectories[row].add(detections[column])
            trajectories[:] = [one for row, one in enumerate(trajectories) if row not in matches.values()]
            detections[:] = [one for column, one in enumerate(detections) if column not in matches]

    def _costs(self, trajectory: Trajectory, detections: list[Detection]) -> np.ndarray:
        """It may go on as it was going, or stop, or keep its place in the picture because the camera follows it."""
        edges, last, usual_size = np.array([one.scene_edges for one in detections]), trajectory.last, trajectory.size
        scale = np.diff(last.scene_edges.reshape(2, 2), axis=0) / np.diff(last.edges.reshape(2, 2), axis=0).clip(1e-6)
        in_picture = (centre(np.array([one.edges for one in detections])) - centre(last.edges)) * scale
        going_on, stopping = (
            centre(edges) - centre(one) for one in (trajectory.expected(self._seconds), last.scene_edges)
        )
        misses = np.linalg.norm([going_on, stopping, in_picture], axis=-1) + TURN_SIZES * usual_size * np.c_[[0, 1, 1]]
        reach = usual_size * (0.4 + SIZES_PER_SECOND * min(self._seconds - last.seconds, 0.75))
        reach *= max(1, min(self._step_seconds, 1) / USUAL_STEP_SECONDS)
        unlike = np.sqrt((1 - np.array([one.colours for one in detections]) @ trajectory.colours).clip(0))
        costs = misses.min(axis=0) / reach + SIZE_COST * abs(np.log(size(edges) / usual_size)) + COLOUR_COST * unlike
        return np.where(list(map(trajectory.may_be, detections)), costs, np.inf)

    def _start(self, detection: Detection) -> None:
        """After a cut, a sure box takes up the trajectory of an earlier shot that has its colours."""
        earlier = [
            one
            for one in self.proven()
            if detection.is_sure and one.last.shot != self._shot and one.may_be(detection)
            if self._seconds - one.present_seconds <= OFF_CAMERA_SECONDS
            and one.colours @ detection.colours >= SAME_COLOURS
        ]
        trajectory = max(earlier, key=lambda one: one.colours @ detection.colours, default=None)
        if trajectory is None:
            self.trajectories.append(trajectory := Trajectory(next(self._numbers)))
        trajectory.add(detection)
