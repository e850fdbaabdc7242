"""Learns the visual words and the SVMs."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from vidtext import InputError

from .classifier import Classifier, histogram, intersection_kernel

MAX_WORDS = 1000
MAX_SAMPLED_DESCRIPTORS = 40_000
MIN_DESCRIPTORS_PER_WORD = 30
SVM_PENALTY = 10
CALIBRATION_FOLDS = 5


def fit_classifier(clips: Sequence[np.ndarray], labels: Sequence[str]) -> Classifier:
    """`clips` holds each clip's descriptors. One clip is read at a time, so they may stay on disk."""
    words = _learn_words(clips)
    # Held-out clips decide whether a mirror image keeps its label: it does for walking, but not for a swipe left.
    candidates = (_fit_with(words, clips, labels, mirrored=mirrored) for mirrored in (True, False))
    return min(candidates, key=lambda candidate: candidate[1])[0]


def _fit_with(
    words: np.ndarray, clips: Sequence[np.ndarray], labels: Sequence[str], *, mirrored: bool
) -> tuple[Classifier, float]:
    """The classifier, and its loss on held-out clips."""
    histograms = np.array([histogram(descriptors, words, mirrored=mirrored) for descriptors in clips])
    names, classes = np.unique(labels, return_inverse=True)
    members = classes[:, None] == np.arange(len(names))
    kernel = intersection_kernel(histograms, histograms)
    scale, loss = _calibrate(kernel, members)
    coefficients, intercepts = (scale * values for values in _fit_svms(kernel, members))
    used = coefficients.any(axis=1)
    return Classifier(names.tolist(), words, histograms[used], coefficients[used], intercepts, mirrored), loss


def _learn_words(clips: Sequence[np.ndarray]) -> np.ndarray:
    random, quota = np.random.default_rng(0), -(-MAX_SAMPLED_DESCRIPTORS // len(clips))
    sample = np.vstack([each[random.permutation(len(each))[:quota]] for each in clips], dtype=np.float32)
    if not len(sample):
        raise InputError("nothing moves in any of the clips, so there is no activity to learn")
    count = max(min(MAX_WORDS, len(sample) // MIN_DESCRIPTORS_PER_WORD), min(32, len(sample)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated descriptors
        means = KMeans(count, init="random", n_init=1, max_iter=15, random_state=0).fit(sample)
    return means.cluster_centers_.astype(np.float16)


def _fit_svms(kernel: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    coefficients, intercepts = np.zeros(members.shape), np.where(members.all(axis=0), 1.0, -1.0)
    for column in np.flatnonzero(members.any(axis=0) & ~members.all(axis=0)):
        svm = SVC(C=SVM_PENALTY, kernel="precomputed").fit(kernel, members[:, column])
        coefficients[svm.support_, column], intercepts[column] = svm.dual_coef_[0], svm.intercept_[0]
    return coefficients, intercepts


def _calibrate(kernel: np.ndarray, members: np.ndarray) -> tuple[float, float]:
    """Platt's method for many classes: the best factor on held-out scores, and its loss."""
    folds = np.argsort(np.argsort(members.argmax(axis=1), kind="stable")) % CALIBRATION_FOLDS
    scores = np.empty(members.shape)
    for fold in np.unique(folds):
        seen, held = folds != fold, folds == fold
        coefficients, intercepts = _fit_svms(kernel[np.ix_(seen, seen)], members[seen])
        scores[held] = kernel[np.ix_(held, seen)] @ coefficients + intercepts
    smoothing = 2 / (len(members) + 2)  # softens the targets, so that a few clips cannot give certainty
    targets = (1 - smoothing) * members + smoothing / members.shape[1]
    best = minimize_scalar(lambda scale: -(targets * log_softmax(scale * scores, 1)).sum(), bounds=(0.1, 30))
    return best.x, best.fun
