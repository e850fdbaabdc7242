"""Activities learnt from a few example clips, by a linear classifier on the two encoders' embeddings."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from vidtext import Evidence, Frame, ModelError, Settings
from vidtext.detection.toolkit import softmax, trained_file
from vidtext.models.siglip import Encoder, pool
from vidtext.models.xclip import VideoEncoder

from .siglip import embed_keyframes
from .windows import busiest_window
from .xclip import SAMPLING

DETECTOR_NAME = "probe"
STRETCH_SECONDS = 10  # a longer clip is the mean of such stretches
DIMENSIONS = Encoder.dimensions + VideoEncoder.dimensions
# Clips that are left out one at a time choose among these.
PICTURE_WEIGHTS, RIDGES, SHARPNESSES = (0.3, 0.6, 1.0, 2.0), (0.03, 0.1, 0.3, 1.0), (2, 3, 4, 6, 8, 12)


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: list[str]
    weights: np.ndarray  # features x labels
    intercepts: np.ndarray

    def __post_init__(self) -> None:
        if (self.weights.shape, self.intercepts.shape) != ((DIMENSIONS, len(self.labels)), (len(self.labels),)):
            raise ValueError("the arrays' shapes do not agree")

    def save(self, path: Path) -> None:
        trained_file.save(path, DETECTOR_NAME, vars(self))

    def predict(self, features: np.ndarray) -> dict[str, float]:
        """Each label's probability, likeliest first."""
        probabilities = softmax(np.einsum("i,ij->j", features, self.weights) + self.intercepts)
        return {self.labels[row]: float(probabilities[row]) for row in np.argsort(-probabilities, kind="stable")}


class LinearProbeDetector:
    """`model` is a file from `vidtext train`."""

    sampling = SAMPLING
    thread_safe = True
    features_name = "embeddings1"  # change this with the features, and cached ones are made again

    def __init__(self, model: str | os.PathLike[str] | None = None, *, settings: Settings | None = None) -> None:
        if not (model := model or (settings.model if settings else None)):
            raise ModelError(f"{DETECTOR_NAME} needs a file from `vidtext train`")
        self.classifier = trained_file.load(Path(model), DETECTOR_NAME, Classifier)
        self._threads = settings.threads if settings else None
        for encoder, tower in zip(_encoders(self._threads), ("image", "video"), strict=True):
            encoder.start_loading(tower)

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence]:
        for label, probability in self.classifier.predict(self.features(frames, self._threads)).items():
            yield Evidence(label, "activity", probability, exclusive=True)

    @staticmethod
    def features(frames: Iterable[Frame], threads: int | None = None) -> np.ndarray:
        """The picture's embedding, then the busiest window's, which is all zeros if nothing moves."""
        pictures, motion = _encoders(threads)
        rows, counts = [], []
        for stretch in _stretches(frames):
            window = busiest_window(stretch, motion.frames, motion.side_pixels)
            moving = motion.embed_windows([window.pictures])[0] if window else np.zeros(motion.dimensions)
            rows.append(np.append(pool(embed_keyframes(pictures, stretch)), moving))
            counts.append(len(stretch))
        return np.average(rows, axis=0, weights=counts).astype(np.float32)

    @staticmethod
    def fit(features: Sequence[np.ndarray], labels: Sequence[str]) -> Classifier:
        """Ridge regression, which gives what it would say of each clip had it not seen it."""
        names, truth = np.unique(labels, return_inverse=True)
        inputs, targets = np.array(list(features), float), np.eye(len(names))[truth]
        fits = []
        for picture_weight in PICTURE_WEIGHTS:
            scales = np.repeat([picture_weight, 1], [Encoder.dimensions, VideoEncoder.dimensions])
            left, sizes, right = np.linalg.svd((inputs - inputs.mean(axis=0)) * scales, full_matrices=False)
            along = left.T @ targets
            for ridge in RIDGES:
                shrunk = sizes / (sizes**2 + ridge * np.square(sizes).sum() / len(inputs) + 1e-9)
                errors = targets - targets.mean(axis=0) - left * (sizes * shrunk) @ along
                held_out = targets - errors / (1 - 1 / len(inputs) - left**2 @ (sizes * shrunk)).clip(1e-6)[:, None]
                fits.append(
                    (np.square(targets - held_out).sum(), scales[:, None] * (right.T * shrunk @ along), held_out)
                )
        _, weights, held_out = min(fits, key=lambda fit: fit[0])
        sharpness = max(SHARPNESSES, key=lambda one: np.log(softmax(one * held_out)[targets > 0]).sum())
        intercepts = targets.mean(axis=0) - inputs.mean(axis=0) @ weights
        return Classifier(names.tolist(), *((sharpness * one).astype(np.float32) for one in (weights, intercepts)))


@cache
def _encoders(threads: int | None) -> tuple[Encoder, VideoEncoder]:
    return Encoder(threads=threads), VideoEncoder(threads=threads)


def _stretches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    remaining = iter(frames)
    return iter(lambda: list(itertools.islice(remaining, round(STRETCH_SECONDS * SAMPLING.frames_per_second))), [])
