"""The default detector: SigLIP's score for every mined noun, verb phrase and place."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from vidtext import Embedding, Evidence, Frame, ModelError, Sampling, Settings
from vidtext.encoder import Encoder, unit
from vidtext.encoder.text_cache import embed_cached

from .keyframes import representatives

MAX_FRAMES = 3
SAME_SCENE_COSINE = 0.6
LISTED = {"actor": 30, "object": 50, "scene": 10, "activity": 250}
# Log-odds are SLOPE times the cosine, plus the kind's bias. benchmarks/tune.py fits them.
SLOPE = 80.0
BIASES = {"actor": -7.0, "object": -9.0, "scene": -8.0, "activity": -11.0}
OWN_LABEL_BONUS = 3.0  # a label that the user asked for is likelier than one of thousands
COUNT_MARGIN = 0.004  # the cosine by which "two dogs" must beat "a dog"


class SiglipDetector:
    sampling = Sampling(short_side_pixels=224, tolerance_seconds=0.5)
    open_vocabulary = thread_safe = True

    def __init__(self, settings: Settings) -> None:
        self.encoder = Encoder(device=settings.device, threads=settings.threads)
        if (mined_for := settings.knowledge.manifest.get("encoder")) != self.encoder.name:
            raise ModelError(
                f"{settings.knowledge.folder}: mined for {mined_for}, not {self.encoder.name}; mine it again"
            )
        self.encoder.tower("image")
        self._vectors = vectors = settings.knowledge.vectors
        self._rows = {kind: np.flatnonzero(vectors.kinds == kind) for kind in LISTED}
        self._variants: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row in np.flatnonzero(np.isin(vectors.kinds, ("count", "colour"))).tolist():
            self._variants[vectors.kinds[row], vectors.owners[row]].append(row)
        self._own_labels = settings.labels
        if settings.labels:
            texts = [f"{'' if label.kind == 'activity' else 'a '}{label.label}." for label in settings.labels]
            self._own_vectors = embed_cached(Encoder(device=settings.device, threads=settings.threads), texts)

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence | Embedding]:
        seconds = frames[-1].seconds - frames[0].seconds
        weights = representatives(frames, min(MAX_FRAMES, 1 + math.ceil(seconds / 3)))
        vectors = self.encoder.embed_images([frames[index].image for index in weights])
        embeddings = [
            Embedding(vector, frames[index].seconds, self.encoder.name, weight)
            for vector, (index, weight) in zip(vectors, weights.items(), strict=True)
        ]
        yield from embeddings
        yield from self.evidence(embeddings)

    def evidence(self, embeddings: Sequence[Embedding]) -> Iterator[Evidence]:
        picture, seconds = _main_scene(embeddings)
        cosines = self._vectors.cosines(picture)
        for kind, rows in self._rows.items():
            for row in rows[np.argsort(-cosines[rows])[: LISTED[kind]]].tolist():
                label, probability = self._vectors.labels[row], _sigmoid(SLOPE * cosines[row] + BIASES[kind])
                count = self._count(label, cosines[row], cosines) if kind == "actor" else None
                yield Evidence(
                    label, "object" if kind == "actor" else kind, probability, seconds=seconds, count=count
                )
                if kind != "activity" and (colours := self._variants.get(("colour", label))):
                    odds = np.exp(SLOPE * cosines[colours])
                    colour = self._vectors.labels[colours[odds.argmax()]]
                    yield Evidence(
                        colour, "attribute", odds.max() / odds.sum(), seconds=seconds, subject=label
                    )
        if self._own_labels:
            for label, cosine in zip(self._own_labels, self._own_vectors @ picture, strict=True):
                probability = _sigmoid(SLOPE * cosine + BIASES[label.kind] + OWN_LABEL_BONUS)
                yield replace(label, probability=probability, seconds=seconds)

    def _count(self, noun: str, cosine_of_one: float, cosines: np.ndarray) -> int | None:
        rows = self._variants.get(("count", noun))
        if not rows or cosines[rows].max() < cosine_of_one + COUNT_MARGIN:
            return None
        return int(self._vectors.labels[rows[cosines[rows].argmax()]])


def _main_scene(embeddings: Sequence[Embedding]) -> tuple[np.ndarray, float]:
    """The mean of the frames that look like the most typical one, and that one's time."""
    vectors = np.array([embedding.vector for embedding in embeddings])
    weights = np.array([embedding.weight for embedding in embeddings], np.float32)
    likeness = np.einsum("ik,jk->ij", vectors, vectors)
    typical = int((likeness * weights).sum(axis=1).argmax())
    weights = np.sqrt(weights) * (likeness[typical] >= SAME_SCENE_COSINE)
    return unit((vectors * weights[:, None]).sum(axis=0)), embeddings[typical].seconds


def _sigmoid(log_odds: float) -> float:
    return float(f"{1 / (1 + math.exp(-log_odds)):.4g}")
