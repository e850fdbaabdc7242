"""How one video is to be read. All of it is decided before the first frame is decoded."""

import threading
from dataclasses import dataclass

from vidtext.core.errors import Cancelled
from vidtext.core.evidence import Sampling
from vidtext.core.fingerprint import FINGERPRINT_SAMPLING
from vidtext.detection.detector_set import DetectorSet
from vidtext.detection.label_scores import LabelScorer


@dataclass(frozen=True, kw_only=True)
class ReadPlan:
    detectors: DetectorSet
    labels: LabelScorer | None
    threads: int
    timeline: bool  # every few seconds get a reading of their own
    thorough: bool
    detail: bool
    actors: bool
    for_search: bool  # each scene and a fingerprint are kept too
    cancel_events: tuple[threading.Event, ...]

    @property
    def is_quick(self) -> bool:
        """Whether detectors may spare themselves work, as only the main event is wanted."""
        return not (self.timeline or self.thorough)

    @property
    def may_skim(self) -> bool:
        """Whether the decoder may spare itself work too. The tracker and most detectors need every frame."""
        return self.is_quick and self.detectors.can_skim and not self.actors

    @property
    def samplings(self) -> list[Sampling]:
        return self.detectors.samplings + [FINGERPRINT_SAMPLING] * self.for_search

    def stop_if_cancelled(self) -> None:
        if any(event.is_set() for event in self.cancel_events):
            raise Cancelled("the call was cancelled")
