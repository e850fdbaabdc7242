"""Trains and cross-validates an activity classifier.

The classifier comes from the detector that is registered for the kind of features. Its class has
`sampling`, `features_name`, `features(frames)`, and `fit(features, labels)`, whose result has `labels`,
`predict(features)` and `save(path)`. Built from a saved model, the detector holds that result as `classifier`.
"""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from vidtext.core.parallel import usable_cores
from vidtext.detection.registry import find_detector, trainable_detector_name
from vidtext.models import trained_file
from vidtext.training.clips import check_enough, labelled_clips, make_folds
from vidtext.training.features import StoredFeatures, cached_features, read_each
from vidtext.training.report import Report

log = logging.getLogger(__name__)

Clips = str | os.PathLike[str] | Mapping[Any, str]

DEFAULT_FEATURES = "video"


class TrainingSet:
    """The clips that can be read, with their features in the cache."""

    def __init__(self, labels: Mapping[Path, str], detector: str, *, progress: bool = False) -> None:
        self._trainable = find_detector(detector)
        self._progress = progress
        threads = usable_cores() if getattr(self._trainable, "thread_safe", False) else 1
        self._stored, self.failures = read_each(
            list(labels), lambda clip: cached_features(clip, self._trainable), progress=progress, threads=threads
        )
        self.labels = {clip: labels[clip] for clip in self._stored}
        if still := [clip for clip, stored in self._stored.items() if not len(np.load(stored, "r"))]:
            log.warning("no motion was found in %d of the clips, such as %s", len(still), still[0])

    def fit(self, clips: Iterable[Path]) -> Any:
        clips = list(clips)
        features = StoredFeatures(self._stored[clip] for clip in clips)
        return self._trainable.fit(features, [self.labels[clip] for clip in clips])

    def predict(self, classifier: Any, clips: Iterable[Path]) -> dict[Path, dict[str, float]]:
        return {clip: classifier.predict(np.load(self._stored[clip])) for clip in clips}

    def cross_validate(self, group_by: str | None = None, *, learnable: Iterable[str] = ()) -> Report:
        """Each fold fits a new classifier. If `learnable` is given, only clips with those labels are learnt from."""
        learnable = set(learnable) or set(self.labels.values())
        folds, method = make_folds(self.labels, group_by)
        fold_of = dict(zip(self.labels, folds, strict=True))
        probabilities: dict[Path, dict[str, float]] = {}
        for fold in tqdm(np.unique(folds), "cross-validating", unit="fold", disable=not self._progress):
            classifier = self.fit(c for c in fold_of if fold_of[c] != fold and self.labels[c] in learnable)
            probabilities |= self.predict(classifier, (clip for clip in fold_of if fold_of[clip] == fold))
        return Report(method, self.labels, probabilities, self.failures)


def train(
    clips: Clips,
    output: str | os.PathLike[str],
    *,
    features: str = DEFAULT_FEATURES,
    group_by: str | None = None,
    progress: bool = False,
) -> Report:
    """Learn from FOLDER/LABEL/clip, or from a mapping of clips to labels, and save the model at `output`.

    `features` is "video", for the two encoders' embeddings, or "stip".
    Clips that cannot be read are left out, and listed in the report's `failures`. `group_by` is a regular
    expression that finds, in a clip's name, the group (such as a person) to hold out as a whole.
    """
    trained_file.check_replaceable(Path(output))
    training_set = _checked_set(clips, features, group_by, progress)
    report = training_set.cross_validate(group_by)
    training_set.fit(training_set.labels).save(Path(output))
    return report


def cross_validate(
    clips: Clips, *, features: str = DEFAULT_FEATURES, group_by: str | None = None, progress: bool = False
) -> Report:
    """The report that `train` gives, with no model saved."""
    return _checked_set(clips, features, group_by, progress).cross_validate(group_by)


def as_labels(clips: Clips) -> dict[Path, str]:
    if isinstance(clips, Mapping):
        return {Path(clip): label for clip, label in clips.items()}
    return labelled_clips(Path(clips))


def _checked_set(clips: Clips, features: str, group_by: str | None, progress: bool) -> TrainingSet:
    labels = as_labels(clips)
    check_enough(labels)
    make_folds(labels, group_by)  # a bad pattern is refused before the long part
    training_set = TrainingSet(labels, trainable_detector_name(features), progress=progress)
    check_enough(training_set.labels, expected=sorted(set(labels.values())))
    return training_set
