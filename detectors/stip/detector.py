"""The STIP classifier as a detector that can be trained."""

import os
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np

from vidtext import Evidence, Frame, Sampling, Settings

from .classifier import Classifier
from .features import extract_descriptors
from .resampling import FRAMES_PER_SECOND, SHORT_SIDE_PIXELS

SHIPPED_MODEL = Path(str(files("vidtext_weights") / "activities.stip"))


class StipDetector:
    """`model` is a file from `vidtext train`; by default, the small one that comes with vidtext."""

    sampling = Sampling(FRAMES_PER_SECOND, SHORT_SIDE_PIXELS)
    features_name = "stip1"  # change this with the features, and cached ones are made again

    def __init__(self, model: str | os.PathLike[str] | None = None, *, settings: Settings | None = None) -> None:
        self.classifier = Classifier.load(Path(model or (settings and settings.model) or SHIPPED_MODEL))
        self._threads = settings.threads if settings else None

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        descriptors = extract_descriptors(frames, threads=self._threads)
        for label, probability in self.classifier.predict(descriptors).items():
            yield Evidence(label, "activity", probability, exclusive=True)

    @staticmethod
    def features(frames: Iterable[Frame]) -> np.ndarray:
        return extract_descriptors(frames)

    @staticmethod
    def fit(features: Sequence[np.ndarray], labels: Sequence[str]) -> Classifier:
        from .fitting import fit_classifier  # scikit-learn is slow to import, and only training needs it

        return fit_classifier(features, labels)
