"""Fits a calibration on FOLDER/CLASS/clip."""

import logging
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from vidtext.core.errors import InputError
from vidtext.describer import Describer
from vidtext.models import trained_file
from vidtext.training.calibration import DETECTOR_NAME, Calibration, class_name, log_odds, sigmoid
from vidtext.training.clips import check_enough, labelled_clips, make_folds
from vidtext.training.features import content_digest, read_each

log = logging.getLogger(__name__)

MIN_SLOPE = 0.01  # a higher score never means less likely


@dataclass(frozen=True)
class CalibrationReport:
    """Each class's log loss, with the plain sigmoid and with the fitted one on held-out clips."""

    method: str
    plain_loss: dict[str, float]
    fitted_loss: dict[str, float]
    failures: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        width = max(map(len, [*self.plain_loss, "class"]))
        rows = [f"{x:{width}}  {loss:5.3f}  {self.fitted_loss[x]:6.3f}" for x, loss in self.plain_loss.items()]
        return "\n".join([f"{'class':{width}}  plain  fitted", *rows, f"log loss (lower is better), {self.method}"])


def calibrate(
    detector: str,
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    group_by: str | None = None,
    progress: bool = False,
) -> CalibrationReport:
    """Fit a sigmoid for each class that has a folder, and save them at `output`.

    A clip shows the classes whose folders hold a copy of it, and none of the other folders' classes.
    """
    name, _, model = detector.partition(":")
    calibration = Calibration(f"{name}:{Path(model).resolve()}" if model and Path(model).exists() else detector, {})
    trained_file.check_replaceable(Path(output))
    labels = {clip: class_name(label) for clip, label in labelled_clips(Path(folder)).items()}
    check_enough(labels)
    describer = Describer([detector])
    found, failures = read_each(labels, lambda clip: _best_probabilities(describer, clip), progress=progress)
    check_enough({clip: labels[clip] for clip in found}, expected=sorted(set(labels.values())))
    copies: dict[str, list[Path]] = {}
    for clip in found:
        copies.setdefault(content_digest(clip), []).append(clip)
    shown = {same[0]: {labels[clip] for clip in same} for same in copies.values()}
    classes = sorted(set(labels.values()) & {label for best in found.values() for label in best})
    if not classes:
        raise InputError(f"{folder}: no folder is named after a class that {detector} finds in the clips")
    for label in sorted(set(labels.values()) - set(classes)):
        log.warning("%s finds no %s, so that folder's clips serve only as counter-examples", detector, label)
    folds, method = make_folds({clip: labels[clip] for clip in shown}, group_by)
    sigmoids, plain_loss, fitted_loss = {}, {}, {}
    for label in classes:
        scores = log_odds([found[clip].get(label, 0) for clip in shown])
        truth = np.array([label in present for present in shown.values()])
        held_out = np.empty(len(scores))
        for held in folds == np.unique(folds)[:, None]:
            held_out[held] = sigmoid(scores[held], *fit_sigmoid(scores[~held], truth[~held]))
        sigmoids[label] = fit_sigmoid(scores, truth)
        plain_loss[label], fitted_loss[label] = _log_loss(sigmoid(scores), truth), _log_loss(held_out, truth)
    trained_file.save(Path(output), DETECTOR_NAME, {"detector": calibration.detector, "sigmoids": sigmoids})
    return CalibrationReport(method, plain_loss, fitted_loss, failures)


def fit_sigmoid(scores: np.ndarray, truth: np.ndarray) -> list[float]:
    """The slope and intercept. Platt's softened targets keep a few clips from giving certainty."""
    targets = np.where(truth, 1 - 1 / (truth.sum() + 2), 1 / ((~truth).sum() + 2))
    bounds = [(MIN_SLOPE, None), (None, None)]
    return minimize(lambda x: _log_loss(sigmoid(scores, *x), targets), [0.1, 0], bounds=bounds).x.tolist()


def _log_loss(probabilities: np.ndarray, targets: np.ndarray) -> float:
    present = probabilities.clip(1e-12, 1 - 1e-12)
    return float(-np.mean(targets * np.log(present) + (1.0 - targets) * np.log1p(-present)))


def _best_probabilities(describer: Describer, clip: Path) -> dict[str, float]:
    objects = (found for found in describer.detect(clip) if found.kind == "object")
    return {class_name(x.label): x.probability for x in sorted(objects, key=lambda x: x.probability)}
