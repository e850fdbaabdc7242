"""Finds in each frame what may be a person or an animal."""

from collections.abc import Iterator, Sequence

import numpy as np

from vidtext import Frame
from vidtext.detection.toolkit import MIN_MOVING_SHARE, changed_pixels, small_grey

from ..boxes.detr import DetrDetector
from ..tracking.detection import Detection, Moment
from ..tracking.geometry import overlap, size
from ..tracking.movers import MoverFinder, Movers
from ..tracking.tracker import CLOSE_UP_SIZE
from ..tracking.trajectory import MAX_PATCH_HEIGHT

ANIMALS = ("bear", "bird", "cat", "cow", "dog", "elephant", "giraffe", "horse", "sheep", "zebra")
BOX_SECONDS, STILL_BOX_SECONDS = 0.45, 4  # between runs of the model; and the same while nothing changes
MIN_PROBABILITY, SURE_PROBABILITY = 0.3, 0.97  # DETR gives less than the second to signs, dolls and the like
# While every actor is tall in the picture, the model gets only a share of its pixels, but all of them now and then.
CLOSE_HEIGHT, CLOSE_SHARE, FULL_SIZE_EVERY = 0.3, 0.4, 6
CLOSE_UP_PROBABILITY = 0.6  # a very large box is sure at this, as it may show only a face
MAX_BOXES = 24
DUPLICATE_OVERLAP, DUPLICATE_SIZE = 0.8, 0.75
GREY_ROWS = 180
EDGE, FRAGMENT_HEIGHT = 0.02, 0.4  # a box this near the edge, and this much of the tallest, is a limb in passing


class ActorFinder:
    """For one video, whose frames it is given in order."""

    def __init__(self, model: DetrDetector) -> None:
        self._model, self._movers = model, MoverFinder(GREY_ROWS)
        self._boxes: list[tuple[str, float, np.ndarray]] = []
        self._boxed_grey = np.zeros(0)  # the picture in which the model found them
        self._boxed_seconds = self._reported_seconds = -np.inf
        self._runs = 0

    def moments(self, frames: Sequence[Frame]) -> Iterator[Moment]:
        for movers in self._movers.find(frames):
            frame = movers.frame
            is_due = movers.follows_cut or frame.seconds >= self._reported_seconds + BOX_SECONDS
            yield Moment(frame.seconds, frame.shot, _detections(movers, self._current_boxes(movers) if is_due else []))

    def _current_boxes(self, movers: Movers) -> list[tuple[str, float, np.ndarray]]:
        """The model is run again only once the picture has changed."""
        self._reported_seconds, grey = movers.frame.seconds, small_grey(movers.grey)
        is_recent = movers.frame.seconds < self._boxed_seconds + STILL_BOX_SECONDS
        if not (is_recent and changed_pixels(self._boxed_grey, grey).mean() <= MIN_MOVING_SHARE / 2):
            self._boxed_seconds, self._boxed_grey = movers.frame.seconds, grey
            self._boxes = self._find(movers.frame.image)
        return self._boxes

    def _find(self, image: np.ndarray) -> list[tuple[str, float, np.ndarray]]:
        heights = [edges[3] - edges[1] for _, probability, edges in self._boxes if probability >= SURE_PROBABILITY]
        self._runs += 1
        is_close = min(heights, default=0) >= CLOSE_HEIGHT and self._runs % FULL_SIZE_EVERY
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


def _detections(movers: Movers, boxes: list[tuple[str, float, np.ndarray]]) -> list[Detection]:
    """The boxes, and the patches that lie in no box. The model needs no help with large actors."""
    patches = movers.patches[movers.patches[:, 3] - movers.patches[:, 1] <= MAX_PATCH_HEIGHT]
    touches = overlap(np.array([edges for *_, edges in boxes]).reshape(-1, 1, 4), patches) > 0.4
    labelled = [
        Detection.at(movers.frame, edges, movers.to_scene)._replace(
            label=label, probability=probability, is_sure=probability >= SURE_PROBABILITY, moves=bool(row.any())
        )
        for (label, probability, edges), row in zip(boxes, touches, strict=True)
    ]
    return labelled + [Detection.at(movers.frame, edges, movers.to_scene) for edges in patches[~touches.any(axis=0)]]


def _is_at_edge(edges: np.ndarray) -> np.ndarray:
    return (edges[..., :2].min(axis=-1) < EDGE) | (edges[..., 2:].max(axis=-1) > 1 - EDGE)
