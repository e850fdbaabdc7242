"""From a video's scored moments to spans that are tight enough to cut."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vidtext.collection.search.scoring import Weights
from vidtext.collection.store.records import Record


class Span(NamedTuple):
    cosine: float
    best: int  # the number of its best moment
    start_seconds: float
    end_seconds: float


def scene_numbers(seconds: np.ndarray, scenes: Sequence[Record]) -> np.ndarray:
    """The scene of each moment. Times are rounded as the scenes' are."""
    return (np.searchsorted([scene["start_seconds"] for scene in scenes], seconds.round(3), "right") - 1).clip(0)


def spans_of(
    seconds: np.ndarray, cosines: np.ndarray, scenes: Sequence[Record], groups: np.ndarray, weights: Weights
) -> Iterator[Span]:
    """The best first, and no two that overlap. A moment lasts halfway to its neighbours in the same scene.

    `groups` has a number for each moment. A span stays within one group, and a negative one is in no span.
    """
    numbers = scene_numbers(seconds, scenes)
    middles = (seconds[1:] + seconds[:-1]) / 2
    shares_scene = numbers[1:] == numbers[:-1]
    starts, ends = (
        np.array([scenes[number][edge] for number in numbers], float) for edge in ("start_seconds", "end_seconds")
    )
    starts[1:][shares_scene] = ends[:-1][shares_scene] = middles[shares_scene]
    free = groups >= 0
    floors = cosines - np.maximum(weights.span_margin, weights.span_share * (cosines - np.median(cosines)))

    def joins(moment: int, best: int, edge: int) -> bool:
        if not (0 <= moment < len(seconds) and free[moment] and groups[moment] == groups[best]):
            return False
        is_next = starts[max(moment, edge)] <= ends[min(moment, edge)] + 1e-3
        return is_next and cosines[moment] >= floors[best]

    for best in np.argsort(-cosines, kind="stable").tolist():
        if free[best]:
            first = last = best
            while joins(first - 1, best, first):
                first -= 1
            while joins(last + 1, best, last):
                last += 1
            free[first : last + 1] = False
            yield Span(float(cosines[best]), best, round(float(starts[first]), 3), round(float(ends[last]), 3))
