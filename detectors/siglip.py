"""The default detector: SigLIP's score for every mined noun, verb phrase and place."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from vidtext import Embedding, Evidence, Frame, ModelError, Settings
from vidtext.detection.toolkit import OVERVIEW, PLAIN_PEOPLE, content_box, largest
from vidtext.models.siglip import Encoder, average_picture, unit

from .keyframes import select_keyframes

MAX_FRAMES = 3
SECONDS_PER_FRAME = 3
SAME_SCENE_COSINE = 0.7
TOP_K = {"activity": 300, "object": 20, "scene": 8, "actor": 22}
# Log-odds are SLOPE times the score, plus the kind's bias. scripts/tune.py fits the biases.
SLOPE = 80.0
BIASES = {"activity": -10.9, "object": -8.6, "scene": -7.3, "actor": -6.6}
AVERAGE_SHARE = 0.3  # some labels match every picture, so this much of an average picture is taken off
ANIMAL_SHARE = 0.4  # how much of an activity's likeness to the animal in view is taken off
RARITY_PENALTY = 0.6  # the log-odds that a label loses for each unit of its log frequency rank
MIN_COLOUR_PROBABILITY = 0.6
COUNT_MARGIN = 0.012  # the score by which "two dogs" must beat "a dog"


class SiglipDetector:
    sampling = OVERVIEW
    open_vocabulary = thread_safe = True

    def __init__(self, settings: Settings) -> None:
        self.encoder = Encoder(device=settings.device, threads=settings.threads)
        if (mined_for := settings.knowledge.manifest.get("encoder")) != self.encoder.name:
            raise ModelError(
                f"{settings.knowledge.folder}: mined for {mined_for}, not {self.encoder.name}; mine it again"
            )
        self.encoder.start_loading("image")
        self._vectors = vectors = settings.knowledge.vectors
        self._rows = {kind: np.flatnonzero(vectors.kinds == kind) for kind in TOP_K}
        # Labels come commonest first. A common one is listed on less evidence, since the text will favour it.
        self._penalties = {
            kind: RARITY_PENALTY * np.log(np.arange(len(rows)) + 20) / SLOPE for kind, rows in self._rows.items()
        }
        always_listed = [vectors.labels[row] in PLAIN_PEOPLE for row in self._rows["actor"]]
        self._penalties["actor"][always_listed] = -1
        animals = {name for name, noun in settings.knowledge.lexicon.nouns.items() if noun.category == "animal"}
        self._animals = [row for row in self._rows["actor"].tolist() if vectors.labels[row] in animals]
        self._names_no_animal = (vectors.kinds == "activity") & [noun not in animals for noun in vectors.nouns]
        self._variants: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row in np.flatnonzero(np.isin(vectors.kinds, ("count", "colour"))).tolist():
            self._variants[vectors.kinds[row], vectors.nouns[row]].append(row)
        self._own_labels = settings.labels
        if settings.labels:
            texts = [f"{'' if label.kind == 'activity' else 'a '}{label.label}." for label in settings.labels]
            # An encoder of its own, so that the text tower's memory is freed.
            self._own_vectors = Encoder(device=settings.device, threads=settings.threads).embed_texts_cached(texts)

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence | Embedding]:
        seconds = frames[-1].seconds - frames[0].seconds
        weights = select_keyframes(frames, min(MAX_FRAMES, 1 + math.ceil(max(0, seconds - 1.5) / SECONDS_PER_FRAME)))
        vectors = self.encoder.embed_images([_without_bars(frames[index].image) for index in weights])
        embeddings = [
            Embedding(vector, frames[index].seconds, self.encoder.name, weight)
            for vector, (index, weight) in zip(vectors, weights.items(), strict=True)
        ]
        yield from embeddings
        yield from self.evidence(embeddings)

    def evidence(self, embeddings: Sequence[Embedding]) -> Iterator[Evidence]:
        picture, seconds = _main_scene(embeddings)
        centred = picture - AVERAGE_SHARE * average_picture()
        scores = self._vectors.cosines(centred)
        scores -= self._animal_bias(scores)
        for kind, rows in self._rows.items():
            listed = rows[largest(scores[rows] - self._penalties[kind], TOP_K[kind])]
            for row, score in zip(listed.tolist(), scores[listed].tolist(), strict=True):
                label = self._vectors.labels[row]
                yield Evidence(
                    label,
                    "object" if kind == "actor" else kind,
                    _probability(score, kind),
                    seconds=seconds,
                    count=self._count(label, score, scores),
                    colour=self._colour(label, scores),
                )
        if self._own_labels:
            for own, score in zip(self._own_labels, self._own_vectors @ centred, strict=True):
                yield replace(own, probability=_probability(score, own.kind), seconds=seconds)

    def _animal_bias(self, scores: np.ndarray) -> np.ndarray | float:
        """The part of each activity's score that comes only from the animal in view, as "flying" does from a bird."""
        animal = max(self._animals, key=scores.__getitem__, default=None)
        if animal is None or (presence := _probability(scores[animal], "actor")) < 0.05:
            return 0.0
        return ANIMAL_SHARE * presence * self._vectors.likeness(animal) * self._names_no_animal

    def _colour(self, noun: str, scores: np.ndarray) -> str | None:
        rows = self._variants.get(("colour", noun))
        if not rows:
            return None
        probabilities = softmax(SLOPE * scores[rows])
        best = probabilities.argmax()
        return self._vectors.labels[rows[best]] if probabilities[best] >= MIN_COLOUR_PROBABILITY else None

    def _count(self, noun: str, score_of_one: float, scores: np.ndarray) -> int | None:
        rows = self._variants.get(("count", noun))
        if not rows or scores[rows].max() < score_of_one + COUNT_MARGIN:
            return None
        return int(self._vectors.labels[rows[scores[rows].argmax()]])


def _without_bars(image: np.ndarray) -> np.ndarray:
    """Crop this frame's own black bars. The reader crops only those that last the whole video."""
    left, top, right, bottom = np.round(np.multiply(content_box([image]), image.shape[1::-1] * 2)).astype(int)
    return image[top:bottom, left:right]


def _main_scene(embeddings: Sequence[Embedding]) -> tuple[np.ndarray, float]:
    """The mean of the frames that look like the most typical one, and that one's time."""
    vectors = np.array([embedding.vector for embedding in embeddings])
    weights = np.array([embedding.weight for embedding in embeddings], np.float32)
    likeness = np.einsum("ik,jk->ij", vectors, vectors)
    typical = int((likeness * weights).sum(axis=1).argmax())
    weights = np.sqrt(weights) * (likeness[typical] >= SAME_SCENE_COSINE)
    return unit((vectors * weights[:, None]).sum(axis=0)), round(embeddings[typical].seconds, 3)


def _probability(score: float, kind: str) -> float:
    return float(f"{expit(float(SLOPE * score + BIASES[kind])):.5g}")
