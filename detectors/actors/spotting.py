"""Finds in each frame what may be a person or an animal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from vidtext import Frame
from vidtext.detection.toolkit import MIN_MOVING_SHARE, changed_pixels, small_grey

from ..boxes.detr import DetrDetector
from ..tracking import background_shift, background_transform, moving_patches
from ..tracking.appearance import colours
from ..tracking.geometry import overlap, size

ANIMALS = ("bear", "bird", "cat", "cow", "dog", "elephant", "giraffe", "horse", "sheep", "zebra")
LOOK_SECONDS, STILL_LOOK_SECONDS = 0.45, 4  # between runs of the model; and the same while nothing changes
MIN_PROBABILITY, SURE_PROBABILITY = 0.3, 0.97  # DETR gives less than the second to signs, dolls and the like
# While every actor is this tall, the model gets this share of its pixels, but for one look in so many.
CLOSE_HEIGHT, CLOSE_SHARE, FULL_LOOK_EVERY = 0.3, 0.4, 6
CLOSE_UP_SIZE, CLOSE_UP_PROBABILITY = 0.55, 0.6  # a box this large is sure at this, as it may show only a face
MAX_BOXES = 24
DUPLICATE_OVERLAP, DUPLICATE_SIZE = 0.8, 0.75
GREY_ROWS = 180
CUT_SHARE, CUT_LIKENESS = 0.4, 0.97  # at a cut, more of the pixels change, and the colours are less alike
MAX_PATCH_HEIGHT = 0.45  # of the picture. The model needs no help with larger actors
EDGE, FRAGMENT_HEIGHT = 0.02, 0.4  # a box this near the edge, and this much of the tallest, is a limb in passing
NO_BOXES, WHOLE = np.zeros((0, 4)), np.array([-0.35, -0.35, 1.35, 1.35])  # `colours` takes a box's middle


class Spot(NamedTuple):
    """A box from the model or, with no label, a patch that moves."""

    seconds: float
    shot: int
    edges: np.ndarray  # as fractions of the frame
    scene_edges: np.ndarray  # in frame heights, with the camera's shift taken out
    colours: np.ndarray
    label: str | None = None
    probability: float = 0.0
    moves: bool = True


class Moment(NamedTuple):
    seconds: float
    spots: list[Spot]
    shot: int


class _View(NamedTuple):
    frame: Frame
    grey: np.ndarray
    small: np.ndarray


class Spotter:
    def __init__(self, model: DetrDetector) -> None:
        self._model = model
        self._last: _View | None = None
        self._looked: _View | None = None
        self._boxes: list[tuple[str, float, np.ndarray]] = []
        self._ticked_seconds = -np.inf
        self._looks, self._shot, self._origin = 0, 0, np.zeros(2)

    def moments(self, frames: Sequence[Frame]) -> Iterator[Moment]:
        views = [_view(frame) for frame in frames]
        views.insert(0, self._last or views[0])
        shifts = [_shift(*pair) for pair in pairwise(views)]
        for place, (view, shift) in enumerate(zip(views[1:], shifts, strict=True)):
            self._origin = np.zeros(2) if shift is None else self._origin + shift / GREY_ROWS
            self._shot += shift is None
            patches, around = NO_BOXES, shifts[place : place + 2]
            if len(around) == 2 and all(one is not None for one in around):
                found = moving_patches([one.grey for one in views[place : place + 3]], np.array(around))
                patches = found[0] / (view.grey.shape[::-1] * 2) if found else NO_BOXES
            is_looked_at = shift is None or view.frame.seconds >= self._ticked_seconds + LOOK_SECONDS
            boxes = self._look(view) if is_looked_at else []
            yield Moment(view.frame.seconds, self._spots(view.frame, boxes, patches), self._shot)
        self._last = views[-1]

    def _look(self, view: _View) -> list[tuple[str, float, np.ndarray]]:
        """The model is run again only once the picture has changed."""
        self._ticked_seconds, last = view.frame.seconds, self._looked
        is_recent = last and view.frame.seconds < last.frame.seconds + STILL_LOOK_SECONDS
        if not (last and is_recent and changed_pixels(last.small, view.small).mean() <= MIN_MOVING_SHARE / 2):
            self._looked, self._boxes = view, self._find(view.frame.image)
        return self._boxes

    def _find(self, image: np.ndarray) -> list[tuple[str, float, np.ndarray]]:
        heights = [edges[3] - edges[1] for _, probability, edges in self._boxes if probability >= SURE_PROBABILITY]
        self._looks += 1
        is_close = min(heights, default=0) >= CLOSE_HEIGHT and self._looks % FULL_LOOK_EVERY
        found = self._model.find(image, CLOSE_SHARE if is_close else 1)
        rows = np.flatnonzero(np.isin(found.labels, ("person", *ANIMALS)) & (found.probabilities >= MIN_PROBABILITY))
        found = found.take(rows[np.argsort(-found.probabilities[rows], kind="stable")][:MAX_BOXES])
        sizes = size(found.edges)
        alike = np.minimum.outer(sizes, sizes) > DUPLICATE_SIZE * np.maximum.outer(sizes, sizes)
        repeats = alike & (overlap(found.edges[:, None], found.edges) > DUPLICATE_OVERLAP)
        found = found.take(~np.tril(repeats, -1).any(axis=1))
        is_close_up = (size(found.edges) >= CLOSE_UP_SIZE) & (found.probabilities >= CLOSE_UP_PROBABILITY)
        probabilities = np.maximum(found.probabilities, SURE_PROBABILITY * is_close_up)
        heights = found.edges[:, 3] - found.edges[:, 1]
        tallest = heights[probabilities >= SURE_PROBABILITY].max(initial=0)
        is_whole = ~(_is_at_edge(found.edges) & (heights < FRAGMENT_HEIGHT * tallest))
        found, probabilities = found.take(is_whole), probabilities[is_whole]
        labels = ["person" if label == "person" else "animal" for label in found.labels]
        return list(zip(labels, probabilities.tolist(), found.edges.clip(0, 1), strict=True))

    def _spots(self, frame: Frame, boxes: list[tuple[str, float, np.ndarray]], patches: np.ndarray) -> list[Spot]:
        def spot(edges: np.ndarray, *known: str | float | bool) -> Spot:
            in_scene = edges * ([frame.image.shape[1] / frame.image.shape[0], 1] * 2) - np.tile(self._origin, 2)
            return Spot(frame.seconds, self._shot, edges, in_scene, colours(frame.image, edges), *known)  # type: ignore[arg-type]

        patches = patches[patches[:, 3] - patches[:, 1] <= MAX_PATCH_HEIGHT]
        touches = overlap(np.array([edges for *_, edges in boxes]).reshape(-1, 1, 4), patches) > 0.4
        return [
            *(spot(edges, label, p, bool(row.any())) for (label, p, edges), row in zip(boxes, touches, strict=True)),
            *map(spot, patches[~touches.any(axis=0)]),
        ]


def _is_at_edge(edges: np.ndarray) -> np.ndarray:
    return (edges[..., :2].min(axis=-1) < EDGE) | (edges[..., 2:].max(axis=-1) > 1 - EDGE)


def _view(frame: Frame) -> _View:
    height, width = frame.image.shape[:2]
    columns = int(np.clip(round(GREY_ROWS * width / height), 1, 4 * GREY_ROWS))
    grey = cv2.resize(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), (columns, GREY_ROWS), interpolation=cv2.INTER_AREA)
    return _View(frame, grey, small_grey(grey))


def _shift(before: _View, after: _View) -> np.ndarray | None:
    """The background's, in pixels. None at a cut."""
    if before.grey.shape != after.grey.shape:
        return None
    if changed_pixels(before.small, after.small).mean() > CUT_SHARE:
        first, second = (colours(view.frame.image, WHOLE) for view in (before, after))
        if first @ second < CUT_LIKENESS and background_transform(before.grey, after.grey, NO_BOXES) is None:
            return None
    return background_shift(before.grey, after.grey)
