"""Scores an activity classifier on labelled clips, and draws what it confuses."""

import os
from pathlib import Path

import numpy as np

from vidtext.core.errors import InputError, require
from vidtext.core.files import atomically
from vidtext.detection.registry import find_detector, trainable_detector_name
from vidtext.models import trained_file
from vidtext.training import Report
from vidtext.training.activities import DEFAULT_FEATURES, Clips, TrainingSet, as_labels

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
PLOT_CREATOR = "vidtext confusion plot"


def score_model(model: str | os.PathLike[str], clips: Clips, *, progress: bool = False) -> Report:
    """Score a trained model on clips, which should be new to it."""
    name = trained_file.detector_for(Path(model)) or trainable_detector_name(DEFAULT_FEATURES)  # which names the fault
    if not hasattr(detector := find_detector(name)(model), "classifier"):
        raise InputError(f"{model}: is not a model of activities")
    classifier, labels = detector.classifier, as_labels(clips)
    if unknown := sorted(set(labels.values()) - set(classifier.labels)):
        raise InputError(f"{model}: knows {', '.join(classifier.labels)}, but not {', '.join(unknown)}")
    test_set = TrainingSet(labels, name, progress=progress)
    probabilities = test_set.predict(classifier, test_set.labels)
    return Report(f"by the model {model}", test_set.labels, probabilities, test_set.failures)


def check_plot_path(path: Path) -> None:
    require("matplotlib", extra="eval")
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(PLOT_SUFFIXES)}")
    if path.exists() and not (path.is_file() and PLOT_CREATOR.encode() in path.read_bytes()):
        raise InputError(f"{path}: exists and is not a vidtext plot; choose another name")


def plot_confusion(report: Report, path: str | os.PathLike[str]) -> None:
    path = Path(path)
    check_plot_path(path)
    from matplotlib.figure import Figure

    labels, counts = report.labels, report.confusion
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    side_inches = min(2.5 + 0.3 * len(labels), 30)
    figure = Figure(figsize=(side_inches, side_inches), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    # Labels are folder names, in which a dollar sign is no formula.
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set(xlabel="predicted", ylabel="true", title=f"{report.accuracy:.1%} of {len(report.truth)} clips")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    with atomically(path) as scratch:
        figure.savefig(scratch, metadata={"Creator": PLOT_CREATOR})
