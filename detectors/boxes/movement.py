"""Reads from tracks who moves against the background, and who follows whom."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from vidtext import Evidence

from .sightings import centre, overlap, size
from .tracking import DEPTH_SIZES, Step, Track

EVEN_ODDS_SIZES_PER_SECOND = 0.35  # a walker covers over one box size a second; jitter is about a tenth
FOLLOWING_RANGE_SIZES = 8
MAX_LAG_SECONDS = 5
PATH_WIDTH_SIZES = 0.7
MIN_PROBABILITY = 0.2
MAX_TRACKS = 30  # in a crowd, only the longest are paired


def movement_evidence(tracks: Sequence[Track], steps_per_second: int = 1) -> Iterator[Evidence]:
    """The best "move" for each class, and the best "follow" for each pair of classes."""
    moving = {track: _lasting([_moves(step) for step in track.steps.values()]) for track in tracks}
    longest = sorted((t for t in tracks if moving[t] >= MIN_PROBABILITY), key=lambda t: -len(t.steps))
    longest = longest[:MAX_TRACKS]
    movers = [track for track in longest if not any(_carries(other, track) for other in longest)]
    claims: list[tuple[float, str, str, str | None]] = [(moving[t], "move", t.label, None) for t in movers]
    for behind, ahead in permutations(movers, 2):
        if behind.shot == ahead.shot:
            claims.append((_following(behind, ahead, steps_per_second), "follow", behind.label, ahead.label))
    said = set()
    for probability, verb, subject, target in sorted(claims, key=lambda claim: -claim[0]):
        if probability >= MIN_PROBABILITY and (verb, subject, target) not in said:
            said.add((verb, subject, target))
            yield Evidence(verb, "activity", probability, subject=subject, object=target)


def _shared_steps(first: Track, second: Track, lag: int = 0) -> list[tuple[Step, Step]]:
    """Each step of the first, with the step that the second took `lag` steps before it."""
    return [(step, second.steps[end - lag]) for end, step in first.steps.items() if end - lag in second.steps]


def _following(behind: Track, ahead: Track, steps_per_second: int) -> float:
    """Heading for the other or retracing its path, and yet apart from it: a rider follows no horse."""
    together = _shared_steps(behind, ahead)
    probabilities = [_lasting([_heads_for(*steps, behind.label == ahead.label) for steps in together])]
    for lag in range(1, MAX_LAG_SECONDS * steps_per_second + 1):
        probabilities.append(_lasting([_retraces(*steps) for steps in _shared_steps(behind, ahead, lag)]))
    mean_overlap = sum(overlap(one.edges, other.edges) for one, other in together) / max(1, len(together))
    return max(probabilities) * max(0.0, 1 - 2 * float(mean_overlap))


def _lasting(probabilities: list[float]) -> float:
    """The mean over steps, held down when they are few: a single step may be a false link."""
    return sum(probabilities) / (len(probabilities) + 0.5)


def _carries(bearer: Track, load: Track) -> bool:
    """Whether `load` is much smaller and stays inside `bearer`, as a backpack does."""
    inside = [
        overlap(large.edges, small.edges) > 0.6 and size(small.edges) < 0.6 * size(large.edges)
        for large, small in _shared_steps(bearer, load)
    ]
    return bearer.label != load.label and bool(sum(inside) > len(load.steps) / 2)


def _moves(step: Step) -> float:
    # Size is the less steady measure, so it counts for less here than in a direction.
    speed = np.linalg.norm(step.velocity / [1, 1, DEPTH_SIZES])
    return float(step.probability * speed**3 / (speed**3 + EVEN_ODDS_SIZES_PER_SECOND**3))


def _heads_for(behind: Step, ahead: Step, alike: bool) -> float:
    """Both move the same way, one towards the other and near it."""
    sizes = size(behind.edges), size(ahead.edges)
    depth = DEPTH_SIZES * np.log(sizes[0] / sizes[1]) * alike  # of two alike, the smaller is further away
    gap = np.append((centre(ahead.edges) - centre(behind.edges)) / max(sizes), depth)
    heading = _agreement(behind.velocity, ahead.velocity) * _agreement(behind.velocity, gap) ** 2
    near = 1 / (1 + (np.linalg.norm(gap) / FOLLOWING_RANGE_SIZES) ** 4)
    return float(min(_moves(behind), _moves(ahead)) * heading * near)


def _retraces(behind: Step, earlier: Step) -> float:
    """One step begins and ends about where the other did."""
    misses = (
        centre(behind.edges) - centre(earlier.edges),
        centre(behind.still_edges) - centre(earlier.still_edges),
    )
    miss_sizes = np.linalg.norm(misses, axis=1).mean() / max(size(behind.edges), size(earlier.edges))
    if miss_sizes > 4 * PATH_WIDTH_SIZES:  # most pairs; what follows would give under 0.004
        return 0.0
    near = 1 / (1 + (miss_sizes / PATH_WIDTH_SIZES) ** 4)
    heading = _agreement(behind.velocity, earlier.velocity) ** 2
    return float(min(_moves(behind), _moves(earlier)) * heading * near)


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine between two directions, or 0 where they oppose."""
    return max(0.0, float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12)))
