"""A trained bag-of-words classifier. Running it needs no scikit-learn."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from vidtext.detection.toolkit import trained_file

from .descriptors import DESCRIPTOR_LENGTH, mirror

DETECTOR_NAME = "stip"


@dataclass(frozen=True, eq=False)
class Classifier:
    """One SVM for each label against the rest, scaled so that the softmax of their scores is calibrated."""

    labels: list[str]
    words: np.ndarray  # words x descriptor
    support: np.ndarray  # support histograms x (words + 1)
    coefficients: np.ndarray  # support histograms x labels
    intercepts: np.ndarray
    mirrored: bool  # whether a clip and its mirror image count as the same

    def __post_init__(self) -> None:
        shapes = (
            self.words.shape[1:],
            self.support.shape[1:],
            self.coefficients.shape,
            self.intercepts.shape,
        )
        labels = len(self.labels)
        if shapes != ((DESCRIPTOR_LENGTH,), (len(self.words) + 1,), (len(self.support), labels), (labels,)):
            raise ValueError(f"the arrays' shapes do not agree: {shapes}")

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        return trained_file.load(path, DETECTOR_NAME, cls)

    def save(self, path: Path) -> None:
        trained_file.save(path, DETECTOR_NAME, vars(self))

    def predict(self, descriptors: np.ndarray) -> dict[str, float]:
        """Each label's probability, likeliest first; nothing for a still clip, unless it learnt from some."""
        if not len(descriptors) and self.support[:, -1].max() < 1:
            return {}
        shares = histogram(descriptors, self.words, mirrored=self.mirrored)
        scores = intersection_kernel(shares[None], self.support)[0] @ self.coefficients + self.intercepts
        probabilities = softmax(scores)
        return {self.labels[i]: float(probabilities[i]) for i in np.argsort(-probabilities, kind="stable")}


def histogram(descriptors: np.ndarray, words: np.ndarray, *, mirrored: bool) -> np.ndarray:
    """The share of descriptors nearest to each word. A last bin, always given one count, marks stillness."""
    if mirrored:
        descriptors = np.vstack([descriptors, mirror(descriptors)])
    words = words.astype(np.float32)
    nearest = (descriptors.astype(np.float32) @ words.T - (words * words).sum(axis=1) / 2).argmax(axis=1)
    return (np.append(np.bincount(nearest, minlength=len(words)), 1) / (len(nearest) + 1)).astype(np.float32)


def intersection_kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.array([np.minimum(row, second).sum(axis=1) for row in first], dtype=float)
