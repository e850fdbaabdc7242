"""A detector whose object probabilities pass through a sigmoid fitted on labelled clips (Platt 1999)."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit

from vidtext.core.errors import DetectorError
from vidtext.core.evidence import Embedding, Evidence, Frame, Sampling
from vidtext.detection.registry import GROUP, build_detector
from vidtext.detection.settings import Settings
from vidtext.knowledge import Knowledge
from vidtext.models import trained_file

DETECTOR_NAME = "calibrated"
MIN_PROBABILITY = 1e-4  # stands for a class that the detector did not report


@dataclass(frozen=True)
class Calibration:
    detector: str  # NAME or NAME:MODEL
    sigmoids: dict[str, list[float]]  # each class's slope and intercept

    def __post_init__(self) -> None:
        # MODULE:ATTR would let a file choose what code to run.
        installed = entry_points(group=GROUP).names
        if self.detector.partition(":")[0] not in installed:
            raise DetectorError(
                f"cannot calibrate {self.detector}: it must be an installed detector, as NAME or NAME:MODEL, "
                f"where NAME is one of {', '.join(sorted(installed - {DETECTOR_NAME}))}"
            )


class CalibratedDetector:
    """`model` is a file from `vidtext train --calibrate`, which names the detector to run."""

    def __init__(self, model: str | os.PathLike[str] | None = None, *, settings: Settings | None = None) -> None:
        settings = settings or Settings(knowledge=Knowledge())
        if not (model := model or settings.model):
            raise DetectorError("calibrated needs a file from `vidtext train --calibrate`")
        self._calibration = trained_file.load(Path(model), DETECTOR_NAME, Calibration)
        self._detector = build_detector(self._calibration.detector, settings)
        self.sampling = getattr(self._detector, "sampling", Sampling())
        self.open_vocabulary = getattr(self._detector, "open_vocabulary", False)

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence | Embedding]:
        sigmoids = self._calibration.sigmoids
        for found in self._detector.detect(frames):
            if isinstance(found, Evidence) and found.kind == "object" and class_name(found.label) in sigmoids:
                fitted = sigmoid(log_odds(found.probability), *sigmoids[class_name(found.label)])
                found = replace(found, probability=fitted)
            yield found


def class_name(label: str) -> str:
    """A label with case and underscores ignored, so that the folder Sports_Ball matches "sports ball"."""
    return label.replace("_", " ").casefold()


def log_odds(probabilities: Any) -> Any:
    """The scores whose plain sigmoid gives these probabilities."""
    return logit(np.clip(probabilities, MIN_PROBABILITY, 1 - MIN_PROBABILITY))


def sigmoid(scores: Any, slope: float = 1, intercept: float = 0) -> Any:
    return expit(slope * scores + intercept)
