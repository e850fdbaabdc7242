"""Reads from tracks who moves against the background, and who follows whom."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from vidtext import Evidence

from .sightings import centre, overlap, size
from .tracking import Step, Track

EVEN_ODDS_SIZES_PER_SECOND = 0.35  # a walker covers about 1.5 box sizes a second; jitter is under 0.1
FOLLOWING_RANGE_SIZES = 8
MIN_PROBABILITY = 0.2
MAX_TRACKS = 30  # in a crowd, only the longest are paired


def movement_evidence(tracks: Sequence[Track]) -> Iterator[Evidence]:
    """The best "move" for each class, and the best "follow" for each pair of classes."""
    moving = [(track, _lasting([_moves(step) for step in track.steps.values()])) for track in tracks]
    claims: list[tuple[float, str, str, str | None]] = [(p, "move", track.label, None) for track, p in moving]
    movers = sorted((track for track, p in moving if p >= MIN_PROBABILITY), key=lambda t: -len(t.steps))
    for behind, ahead in permutations(movers[:MAX_TRACKS], 2):
        shared = sorted(behind.steps.keys() & ahead.steps.keys())
        probability = _lasting([_follows(behind.steps[end], ahead.steps[end]) for end in shared])
        claims.append((probability, "follow", behind.label, ahead.label))
    said = set()
    for probability, verb, subject, target in sorted(claims, key=lambda claim: -claim[0]):
        if probability >= MIN_PROBABILITY and (verb, subject, target) not in said:
            said.add((verb, subject, target))
            yield Evidence(verb, "activity", probability, subject=subject, object=target)


def _lasting(probabilities: list[float]) -> float:
    """The mean over steps, held down when they are few: a single step may be a false link."""
    return sum(probabilities) / (len(probabilities) + 0.5)


def _travel(step: Step) -> np.ndarray:
    """The shift that opposite edges share. An arm stretched out moves one edge, which is not travel."""
    shifts = (step.edges - step.still_edges).reshape(2, 2)
    return np.median([*shifts, np.zeros(2)], axis=0)


def _moves(step: Step) -> float:
    # What comes towards the camera, or leaves it, changes in both width and height.
    sides, still_sides = (edges[2:] - edges[:2] for edges in (step.edges, step.still_edges))
    growth = np.median([*np.log(sides.clip(1e-4) / still_sides.clip(1e-4)), 0])
    speed = np.hypot(np.linalg.norm(_travel(step)) / size(step.edges), growth) / step.duration_seconds
    return float(step.probability * speed**3 / (speed**3 + EVEN_ODDS_SIZES_PER_SECOND**3))


def _follows(behind: Step, ahead: Step) -> float:
    """Both move the same way, one towards the other, near it and yet apart: a rider follows no horse."""
    gap = centre(ahead.edges) - centre(behind.edges)
    heading = _agreement(_travel(behind), _travel(ahead)) * _agreement(_travel(behind), gap) ** 2
    gap_sizes = np.linalg.norm(gap) / max(size(behind.edges), size(ahead.edges))
    near = 1 / (1 + (gap_sizes / FOLLOWING_RANGE_SIZES) ** 4)
    apart = max(0.0, 1 - 2 * float(overlap(behind.edges, ahead.edges)))
    return float(min(_moves(behind), _moves(ahead)) * heading * near * apart)


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine between two directions, or 0 where they oppose."""
    return max(0.0, float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12)))
