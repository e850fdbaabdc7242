"""The tracker behind `--actors`: DETR's boxes twice a second, and between them whatever is seen to move."""

import threading
from collections.abc import Iterator, Sequence

from vidtext import Box, Evidence, Frame, Sampling, Settings

from ..boxes.detr import DetrDetector
from ..tracking.tracker import Tracker
from .finding import ActorFinder
from .following import following_evidence


class ActorTracker:
    """Identities last for one video, so each video gets a detector of its own."""

    sampling = Sampling(frames_per_second=4, short_side_pixels=400)

    def __init__(self, settings: Settings) -> None:
        self._settings, self._loading = settings, threading.Lock()
        self._model: DetrDetector | None = None

    def for_video(self) -> "VideoTracker":
        with self._loading:
            self._model = self._model or DetrDetector(settings=self._settings)
        return VideoTracker(ActorFinder(self._model))


class VideoTracker:
    sampling = ActorTracker.sampling

    def __init__(self, finder: ActorFinder) -> None:
        self._finder, self._tracker = finder, Tracker()

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        """The video's parts come in order. A track's boxes are held back until it proves to be somebody's."""
        for moment in self._finder.moments(frames):
            self._tracker.add(moment)
        actors = self._tracker.proven()
        for actor in actors:
            for detection in actor.take_new_detections():
                known: dict = {"seconds": round(detection.seconds, 3), "box": Box(*detection.edges.clip(0, 1))}
                yield Evidence(actor.label, "object", actor.probability, track_id=actor.number, **known)
        yield from following_evidence(actors, frames[0].seconds, round(self.sampling.frames_per_second))
        self._tracker.forget_old()
