"""Turns any model's boxes into evidence: what is there, how many, and who moves."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from statistics import median_high

import numpy as np

from vidtext import Box, Evidence, Frame, Sampling
from vidtext.detection.toolkit import is_actor

from ..tracking import movement_evidence
from .sightings import Sightings
from .tracks import box_tracks

MIN_PROBABILITY = 1e-4  # low, because the paper's planner takes five objects however unlikely they are


class BoxDetector(ABC):
    """Subclass this, and write `find`, to wrap a box model."""

    # The model sees one frame a second. Those in between only serve to follow the camera.
    sampling = Sampling(frames_per_second=4, short_side_pixels=480)

    @abstractmethod
    def find(self, image: np.ndarray) -> Sightings:
        """The boxes in one RGB picture."""

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        found = {index: self.find(frames[index].image) for index in one_second_indices(frames)}
        confident = {index: sightings.confident() for index, sightings in found.items()}
        for label, (probability, index, edges) in _best_of_each_class(found):
            counts = [count for each in confident.values() if (count := int((each.labels == label).sum()))]
            yield Evidence(
                label,
                "object",
                probability,
                seconds=frames[index].seconds,
                box=Box(*edges.clip(0, 1)),
                count=median_high(counts) if counts else None,
            )
        # While an actor is in view, a thing that moves is taken to be handled, and not to act.
        has_actor = any(is_actor(str(label)) for each in confident.values() for label in each.labels)
        tracks = box_tracks(frames, confident)
        yield from movement_evidence([track for track in tracks if not has_actor or is_actor(track.label) is not False])


def one_second_indices(frames: Sequence[Frame]) -> list[int]:
    """The first frame of each second, counted from the first frame."""
    # A frame's own timestamp may fall just short of the whole second that it was sampled for.
    seconds = [int(frame.seconds - frames[0].seconds + 0.1) for frame in frames]
    return np.unique(seconds, return_index=True)[1].tolist()


def _best_of_each_class(found: dict[int, Sightings]) -> list[tuple[str, tuple[float, int, np.ndarray]]]:
    """Each class with the probability, frame index and edges of its best box, likeliest class first."""
    best: dict[str, tuple[float, int, np.ndarray]] = {}
    for index, each in found.items():
        for label, probability, edges in zip(each.labels, each.probabilities, each.edges, strict=True):
            # Written so that NaN passes, to be reported as the model's fault.
            if not probability <= best.get(label, (MIN_PROBABILITY,))[0]:
                best[str(label)] = (probability, index, edges)
    return sorted(best.items(), key=lambda item: -item[1][0])
