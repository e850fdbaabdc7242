"""Reads from tracks who moves against the background, and who follows whom."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from statistics import median

import numpy as np

from vidtext import Evidence

from .geometry import centre, overlap, size

DEPTH_SIZES = 2  # shrinking by a factor of e counts as going this far from the camera
EVEN_ODDS_SIZES_PER_SECOND = 0.35  # a walker covers over one box size a second; jitter is about a tenth
FOLLOWING_RANGE_SIZES = 8
MAX_LAG_SECONDS = 5
PATH_WIDTH_SIZES = 0.7
MIN_PROBABILITY = 0.2
MAX_TRACKS = 30  # in a crowd, only the longest are paired


@dataclass(frozen=True, eq=False)
class Step:
    """A box at the end of a step, and at its start.

    Both are in the scene's coordinates, from which the camera's motion is taken out.
    """

    edges: np.ndarray
    start_edges: np.ndarray
    duration_seconds: float
    probability: float

    @cached_property
    def velocity(self) -> np.ndarray:
        """Right, down and away from the camera, in box sizes a second.

        A shift counts only as far as opposite edges share it, and growth as far as width and height do.
        So an outstretched arm, which moves one edge, is no movement.
        """
        left, top, right, bottom = (self.edges - self.start_edges).tolist()
        sides, start_sides = ((edges[2:] - edges[:2]).clip(1e-4) for edges in (self.edges, self.start_edges))
        shift = np.array([median([left, right, 0]), median([top, bottom, 0])]) / size(self.edges)
        return np.append(shift, DEPTH_SIZES * median([*np.log(start_sides / sides), 0])) / self.duration_seconds


@dataclass(eq=False)
class Track:
    """One thing's steps, by the number of the frame at which each ends."""

    label: str
    shot: int
    steps: dict[int, Step]


def movement_evidence(tracks: Sequence[Track], steps_per_second: int = 1) -> Iterator[Evidence]:
    """The best "move" for each class, and the best "follow" for each pair of classes."""
    moving = {track: _damped_mean([_moving_probability(step) for step in track.steps.values()]) for track in tracks}
    longest = sorted((t for t in tracks if moving[t] >= MIN_PROBABILITY), key=lambda t: -len(t.steps))
    longest = longest[:MAX_TRACKS]
    movers = [track for track in longest if not any(_carries(other, track) for other in longest)]
    claims: list[tuple[float, str, str, str | None]] = [(moving[t], "move", t.label, None) for t in movers]
    for behind, ahead in permutations(movers, 2):
        if behind.shot == ahead.shot:
            claims.append((following_probability(behind, ahead, steps_per_second), "follow", behind.label, ahead.label))
    reported = set()
    for probability, verb, subject, target in sorted(claims, key=lambda claim: -claim[0]):
        if probability >= MIN_PROBABILITY and (verb, subject, target) not in reported:
            reported.add((verb, subject, target))
            yield Evidence(verb, "activity", probability, subject=subject, object=target)


def _shared_steps(first: Track, second: Track, lag: int = 0) -> list[tuple[Step, Step]]:
    """Each step of the first, with the step that the second took `lag` steps before it."""
    return [(step, second.steps[end - lag]) for end, step in first.steps.items() if end - lag in second.steps]


def following_probability(behind: Track, ahead: Track, steps_per_second: int) -> float:
    """One follows by heading for the other or retracing its path. Boxes that overlap, as a rider's does, do not."""
    together = _shared_steps(behind, ahead)
    probabilities = [_damped_mean([_heads_for(*steps, behind.label == ahead.label) for steps in together])]
    for lag in range(1, MAX_LAG_SECONDS * steps_per_second + 1):
        probabilities.append(_damped_mean([_retraces(*steps) for steps in _shared_steps(behind, ahead, lag)]))
    mean_overlap = sum(overlap(one.edges, other.edges) for one, other in together) / max(1, len(together))
    return max(probabilities) * max(0.0, 1 - 2 * float(mean_overlap))


def _damped_mean(probabilities: list[float]) -> float:
    """The mean over steps, held down when they are few: a single step may be a false link."""
    return sum(probabilities) / (len(probabilities) + 0.5)


def _carries(carrier: Track, load: Track) -> bool:
    """Whether `load` is much smaller and stays inside `carrier`, as a backpack does."""
    inside = [
        overlap(large.edges, small.edges) > 0.6 and size(small.edges) < 0.6 * size(large.edges)
        for large, small in _shared_steps(carrier, load)
    ]
    return carrier.label != load.label and bool(sum(inside) > len(load.steps) / 2)


def _moving_probability(step: Step) -> float:
    # A box's size jitters more than its place, so depth is weighted down.
    speed = np.linalg.norm(step.velocity / [1, 1, DEPTH_SIZES])
    return float(step.probability * speed**3 / (speed**3 + EVEN_ODDS_SIZES_PER_SECOND**3))


def _heads_for(behind: Step, ahead: Step, same_class: bool) -> float:
    """Both move the same way, one towards the other and near it."""
    sizes = size(behind.edges), size(ahead.edges)
    depth = DEPTH_SIZES * np.log(sizes[0] / sizes[1]) * same_class  # within a class, smaller means further away
    gap = np.append((centre(ahead.edges) - centre(behind.edges)) / max(sizes), depth)
    heading = _cosine(behind.velocity, ahead.velocity) * _cosine(behind.velocity, gap) ** 2
    near = 1 / (1 + (np.linalg.norm(gap) / FOLLOWING_RANGE_SIZES) ** 4)
    return float(min(_moving_probability(behind), _moving_probability(ahead)) * heading * near)


def _retraces(behind: Step, earlier: Step) -> float:
    """One step begins and ends about where the other did."""
    misses = (
        centre(behind.edges) - centre(earlier.edges),
        centre(behind.start_edges) - centre(earlier.start_edges),
    )
    miss_sizes = np.linalg.norm(misses, axis=1).mean() / max(size(behind.edges), size(earlier.edges))
    if miss_sizes > 4 * PATH_WIDTH_SIZES:  # a shortcut for most pairs, whose result would be under 0.004
        return 0.0
    near = 1 / (1 + (miss_sizes / PATH_WIDTH_SIZES) ** 4)
    heading = _cosine(behind.velocity, earlier.velocity) ** 2
    return float(min(_moving_probability(behind), _moving_probability(earlier)) * heading * near)


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine between two directions, or 0 where they oppose."""
    return max(0.0, float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12)))
