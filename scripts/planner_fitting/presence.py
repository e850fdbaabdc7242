"""Fits the test of whether a person or an animal is in view."""

import csv
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from vidtext_detectors.boxes.detr import DetrDetector

from scripts.still_boxes import boxed
from scripts.stills import FOLDS, Still
from vidtext import Settings
from vidtext.core.probability import LIKELY
from vidtext.evaluation.captions import plain
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import presence_inputs, presence_probability
from vidtext.knowledge.lexicon import Lexicon
from vidtext.models.siglip import Encoder, unit
from vidtext.video import find_clips

from .clips import Clip, Detectors, embedded_stills

# Model-labelled: the frames of MSR-VTT's development clips that show nobody, or leave it in doubt.
LABELS = Path(__file__).with_name("presence_labels.tsv")
VISITS = ((6, 20), (23, 45), (50, 70))  # in fixed-camera/visits.mp4
VISITS_SECONDS, MARGIN_SECONDS, VISITS_FOLD = 73, 1, 1
PLACES, NAMED_GAIN = 60, 5
EMPTY = ("nobody", "between visits")
STRENGTHS = (3, 10, 30, 100)  # the inverse weights of regularisation to choose from


class Example(NamedTuple):
    clip: Clip
    somebody: list[bool | None]  # by embedding


def examples(clips: list[Clip], data: Path, detectors: Detectors) -> list[Example]:
    others = [clip for clip in clips if clip.action]
    others += detectors.embed_all([Clip(path, "nobody", 0) for path in find_clips(data / "nobody")])
    path, edges = data / "fixed-camera" / "visits.mp4", [0, *np.ravel(VISITS).tolist(), VISITS_SECONDS]
    for number, (start, end) in enumerate(pairwise(edges)):
        for second in range(start + MARGIN_SECONDS * bool(start), end - MARGIN_SECONDS, 1 + number % 2):
            others.append(
                detectors.embed(
                    Clip(path, "visits" if number % 2 else "between visits", VISITS_FOLD), second, second + 1
                )
            )
    uncaptioned = [Example(clip, [clip.collection not in EMPTY] * len(clip.pictures)) for clip in others]
    return _captioned_examples(clips) + uncaptioned


def _captioned_examples(clips: list[Clip]) -> list[Example]:
    with LABELS.open(encoding="utf-8") as file:
        labels = {(row["clip"], row["seconds"]): row["label"] for row in csv.DictReader(file, delimiter="\t")}
    meanings = {"nobody": False, "unsure": None, None: True}
    return [
        Example(clip, [meanings[labels.get((clip.path.stem, f"{one.seconds:.1f}"))] for one in clip.pictures])
        for clip in clips
        if clip.captions and not clip.is_reserved
    ]


def photographed(stills: list[Still], lexicon: Lexicon) -> list[Example]:
    """The photographs for which the captions and DETR agree on whether anybody is there."""
    detr, found = DetrDetector(settings=Settings(knowledge=Knowledge())), []
    for still, clip in zip(stills, embedded_stills(stills), strict=True):
        _, people, animals, _ = boxed(still, detr)
        words = plain(" ".join(still.captions)).split()
        is_named = any(lexicon.is_being(lexicon.singulars.get(word, word)) for word in words)
        found.append(Example(clip, [is_named if is_named == bool(len(people) + len(animals)) else None]))
    return found


def named_direction(knowledge: Knowledge) -> np.ndarray:
    """From "an empty room" to "a man in a room". Few clips show an empty place, so the fit leans on this."""
    vectors, encoder = knowledge.vectors, Encoder()
    places = [vectors.labels[row] for row in np.flatnonzero(vectors.kinds == "scene")[:PLACES]]
    peopled = encoder.embed_texts_cached([f"a {who} in a {place}." for place in places for who in ("man", "woman")])
    empty = encoder.embed_texts_cached([f"an empty {place}." for place in places])
    return np.append(NAMED_GAIN * unit(peopled.mean(axis=0) - empty.mean(axis=0)), [0, 0])


def choose_strength(examples: list[Example], named: np.ndarray) -> float:
    def held_out_loss(strength: float, fold: int) -> float:
        weights = fit([one for one in examples if one.clip.fold != fold], named, strength)
        vectors, truth = _frames([one for one in examples if one.clip.fold == fold])
        return log_loss(truth, 1 / (1 + np.exp(-vectors @ weights[:-1] - weights[-1])), normalize=False, labels=[0, 1])

    return min(STRENGTHS, key=lambda strength: sum(held_out_loss(strength, fold) for fold in range(FOLDS)))


def fit(examples: list[Example], named: np.ndarray, strength: float) -> np.ndarray:
    vectors, truth = _frames(examples)
    fitted = LogisticRegression(C=strength, max_iter=500).fit(np.column_stack([vectors, vectors @ named]), truth)
    return np.append(fitted.coef_[0, :-1] + fitted.coef_[0, -1] * named, fitted.intercept_).astype(np.float32)


def shows_somebody(clip: Clip, weights: np.ndarray) -> bool:
    return bool(clip.pictures) and presence_probability(clip.pictures, weights) > LIKELY


def _frames(examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    frames = [
        (presence_inputs(one), somebody)
        for clip, labels in examples
        for one, somebody in zip(clip.pictures, labels, strict=True)
        if somebody is not None
    ]
    return np.array([vector for vector, _ in frames]), np.array([somebody for _, somebody in frames])
