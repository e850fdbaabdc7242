"""Pairs detections with trajectories at the least cost. `link` builds a simple tracker on that, from any costs."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

Detection = TypeVar("Detection")


def link(
    frames: Iterable[tuple[int, Sequence[Detection]]],
    costs: Callable[[list[dict[int, Detection]], Sequence[Detection], int], np.ndarray],
    *,
    max_cost: float,
    max_missed_frames: int = 0,
) -> list[dict[int, Detection]]:
    """From each frame's number and detections to trajectories: one thing's detections, by frame number.

    `costs(trajectories, detections, number)` has a row for each open trajectory and a column for each detection.
    A detection that joins no trajectory for less than `max_cost` starts its own.
    """
    trajectories: list[dict[int, Detection]] = []
    active: list[dict[int, Detection]] = []
    for number, detections in frames:
        active = [each for each in active if number - next(reversed(each)) <= max_missed_frames + 1]
        matches = assign(costs(active, detections, number), max_cost) if active and detections else {}
        for column, detection in enumerate(detections):
            if column in matches:
                active[matches[column]][number] = detection
            else:
                trajectories.append({number: detection})
                active.append(trajectories[-1])
    return trajectories


def assign(costs: np.ndarray, max_cost: float) -> dict[int, int]:
    """The row of each matched column. Leaving a pair unmatched costs `max_cost`."""
    rows, columns = linear_sum_assignment(np.minimum(costs, max_cost))
    return {int(column): int(row) for row, column in zip(rows, columns, strict=True) if costs[row, column] < max_cost}
