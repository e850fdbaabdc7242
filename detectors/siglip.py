"""The default detector: SigLIP's score for every mined noun, verb phrase and place."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from vidtext import Embedding, Evidence, Frame, ModelError, Settings
from vidtext.detection.toolkit import OVERVIEW, FittedWeights, content_box, is_card, largest, sigmoid
from vidtext.models.siglip import Encoder, pool

from .exposure import as_by_day, evened_out, is_night
from .keyframes import select_keyframes
from .novelty import novel_frames

MAX_FRAMES = 3
SECONDS_PER_FRAME, ONE_FRAME_SECONDS = 3, 2.5
# So many of the likeliest labels are listed, and as many of the best-scoring.
TOP_K = {"activity": 70, "object": 14, "scene": 6, "actor": 14, "intangible": 8}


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
        self._knowledge, self._detail = settings.knowledge, settings.detail
        self._rows = {kind: np.flatnonzero(vectors.kinds == kind) for kind in (*TOP_K, "clothing", "shot")}
        self._usual: tuple[FittedWeights, np.ndarray] | None = None
        self._variants: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row in np.flatnonzero(np.isin(vectors.kinds, ("count", "colour"))).tolist():
            self._variants[vectors.kinds[row], vectors.nouns[row]].append(row)

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence | Embedding]:
        embeddings = self.embed(frames)
        yield from embeddings
        yield from self.evidence(embeddings, self._knowledge.fitted)

    def detect_quickly(self, frames: Sequence[Frame], seen: Sequence[Embedding]) -> Iterator[Evidence | Embedding]:
        """One frame for each shot, unless those show nobody."""
        keyframes, fitted = weighed_keyframes(_each_second(frames)), self._knowledge.fitted
        novel = novel_frames(keyframes, self._knowledge.effort.least_novelty)
        embeddings = embed_frames(self.encoder, novel)
        if len(novel) < len(keyframes) and not fitted.shows_somebody(embeddings):
            embeddings = embed_frames(self.encoder, keyframes, dict(zip(novel, embeddings, strict=True)))
        yield from embeddings
        yield from self.evidence(embeddings, fitted)

    def embed(self, frames: Sequence[Frame]) -> list[Embedding]:
        return embed_keyframes(self.encoder, frames)

    def evidence(self, embeddings: Sequence[Embedding], weights: FittedWeights) -> Iterator[Evidence]:
        """Some labels match every picture, so each loses a part of its score for the mean one."""
        cosines, usual = self._vectors.cosines(pool(embeddings)), self._usual_cosines(weights)
        scores = cosines - usual
        for kind, count in TOP_K.items():
            rows, (slope, centring, rarity, bias) = self._rows[kind], weights.calibrations[kind]
            centred = cosines[rows] - centring * usual[rows]
            log_odds = slope * centred + rarity * log_ranks(len(rows)) + bias
            best = np.union1d(largest(log_odds, count), largest(centred, count))
            times = self._best_seconds(rows[best], embeddings)
            listed = zip(rows[best].tolist(), sigmoid(log_odds[best]), centred[best].tolist(), times, strict=True)
            for row, probability, score, seconds in listed:
                label = self._vectors.labels[row]
                known = {} if kind == "activity" else self._count_and_colour(label, scores[row], scores)
                known |= {"seconds": seconds, "score": round(score, 4)}
                yield Evidence(
                    label, kind if kind in ("activity", "scene") else "object", float(f"{probability:.5g}"), **known
                )
        if self._detail:
            yield from self._details(scores, round(max(embeddings, key=lambda one: one.weight).seconds, 3))

    def _usual_cosines(self, weights: FittedWeights) -> np.ndarray:
        if (usual := self._usual) is None or usual[0] is not weights:
            self._usual = usual = weights, self._vectors.cosines(weights.mean_picture)
        return usual[1]

    def _best_seconds(self, rows: np.ndarray, embeddings: Sequence[Embedding]) -> list[float]:
        by_frame = [self._vectors.cosines(embedding.vector, rows) for embedding in embeddings]
        return [round(embeddings[frame].seconds, 3) for frame in np.argmax(by_frame, axis=0)]

    def _count_and_colour(self, noun: str, score: float, scores: np.ndarray) -> dict:
        known: dict[str, object] = {}
        if (rows := self._variants.get(("count", noun))) and scores[rows].max() > score:
            known["count"] = int(self._vectors.labels[rows[scores[rows].argmax()]])
        if (rows := self._variants.get(("colour", noun))) and (shares := self._shares(scores[rows])).max() > 0.5:
            known["colour"] = self._vectors.labels[rows[shares.argmax()]]
        return known

    def _details(self, scores: np.ndarray, seconds: float) -> Iterator[Evidence]:
        labels, garments = self._vectors.labels, self._vectors.nouns
        for kind in ("clothing", "shot"):
            if len(rows := self._rows[kind]):
                for row, share in zip(rows.tolist(), self._shares(scores[rows]).round(4).tolist(), strict=True):
                    label, colour = (garments[row], labels[row]) if kind == "clothing" else (labels[row], None)
                    yield Evidence(label, kind, share, seconds=seconds, colour=colour)

    def _shares(self, scores: np.ndarray) -> np.ndarray:
        """The model's own probabilities, among labels of which just one is true."""
        odds = np.exp(self.encoder.logits(scores.astype(float)))
        return odds / odds.sum()


def embed_keyframes(encoder: Encoder, frames: Sequence[Frame]) -> list[Embedding]:
    return embed_frames(encoder, weighed_keyframes(frames))


def weighed_keyframes(frames: Sequence[Frame]) -> dict[Frame, int]:
    """Title cards are passed over, unless there is little else."""
    others = [frame for frame in frames if not is_card(frame.image)]
    frames = others if len(others) > 1 else frames
    extra = math.ceil(max(0, frames[-1].seconds - frames[0].seconds - ONE_FRAME_SECONDS) / SECONDS_PER_FRAME)
    return {frames[index]: weight for index, weight in select_keyframes(frames, min(MAX_FRAMES, 1 + extra)).items()}


def embed_frames(
    encoder: Encoder, weights: Mapping[Frame, int], known: Mapping[Frame, Embedding] | None = None
) -> list[Embedding]:
    vectors = {frame: embedding.vector for frame, embedding in (known or {}).items()}
    images = {frame: _without_bars(frame.image) for frame in weights if frame not in vectors}
    for frame, vector in zip(images, encoder.embed_images(list(map(evened_out, images.values()))), strict=True):
        vectors[frame] = as_by_day(vector) if is_night(images[frame]) else vector
    return [Embedding(vectors[frame], frame.seconds, encoder.name, weight) for frame, weight in weights.items()]


def _each_second(frames: Sequence[Frame]) -> list[Frame]:
    """A skim's frames come unevenly, so each is repeated for the seconds that are nearest to it."""
    times = np.array([frame.seconds for frame in frames])
    edges = np.round([times[0] - 0.5, *(times[1:] + times[:-1]) / 2, times[-1] + 0.5] - times[0] + 0.5)
    return [frame for frame, count in zip(frames, np.diff(edges), strict=True) for _ in range(max(1, int(count)))]


def log_ranks(count: int) -> np.ndarray:
    """Labels are stored commonest first."""
    return np.log(np.arange(count) + 3.0)


def _without_bars(image: np.ndarray) -> np.ndarray:
    """Crop this frame's own black bars. The reader crops only those that last the whole video."""
    left, top, right, bottom = np.round(np.multiply(content_box([image]), image.shape[1::-1] * 2)).astype(int)
    return image[top:bottom, left:right]
