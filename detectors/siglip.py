"""The default detector: SigLIP's score for every mined noun, verb phrase and place."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from vidtext import Embedding, Evidence, Frame, ModelError, Settings
from vidtext.detection.toolkit import (
    OVERVIEW,
    CountedPicture,
    Counter,
    FittedWeights,
    content_box,
    is_card,
    largest,
    shows_a_vehicle,
    sigmoid,
    softmax,
)
from vidtext.models.siglip import Encoder, pool

from .exposure import as_by_day, evened_out, is_night
from .keyframes import changed_frames, select_keyframes
from .novelty import novel_frames

MAX_FRAMES = 3
MAX_FRAMES_FOR_SOMEBODY = 2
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
        self._knowledge, self._known = settings.knowledge, WeakKeyDictionary[Frame, Embedding]()
        self._rows = {kind: np.flatnonzero(vectors.kinds == kind) for kind in TOP_K}
        self._noun_rows = np.flatnonzero(vectors.kinds != "activity")
        self._usual: tuple[FittedWeights, np.ndarray] | None = None
        self._variants: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row in np.flatnonzero(np.isin(vectors.kinds, ("count", "colour"))).tolist():
            self._variants[vectors.kinds[row], vectors.nouns[row]].append(row)

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence | Embedding]:
        embeddings = self.embed(frames)
        yield from embeddings
        yield from self.evidence(embeddings, self._knowledge.fitted)

    def detect_quickly(self, frames: Sequence[Frame], seen: Sequence[Embedding]) -> Iterator[Evidence | Embedding]:
        """Only the keyframes that look unlike each other, unless those show nobody."""
        embeddings = self._embed(
            novel_frames(weighed_keyframes(each_second(frames)), self._knowledge.compute_gate.least_novelty)
        )
        embeddings = embeddings if self._knowledge.fitted.shows_somebody(embeddings) else self.embed(frames)
        yield from embeddings
        yield from self.evidence(embeddings, self._knowledge.fitted)

    def embed(self, frames: Sequence[Frame]) -> list[Embedding]:
        """The keyframes or, if those show nobody, a frame with somebody or a vehicle that is there for only a while."""
        keyframes, shows_somebody = weighed_keyframes(each_second(frames)), self._knowledge.fitted.shows_somebody
        if shows_somebody(embeddings := self._embed(keyframes)):
            return embeddings
        for frame, weight in islice(changed_frames(frames, list(keyframes)), MAX_FRAMES_FOR_SOMEBODY):
            found = self._embed({frame: weight})
            if shows_somebody([*embeddings, *found]):
                return found
            if shows_a_vehicle(found) and not shows_a_vehicle(embeddings):
                embeddings = found
        return embeddings

    def _embed(self, weights: Mapping[Frame, int]) -> list[Embedding]:
        """A frame is encoded once, even if it is shown both with its whole clip and with its own scene."""
        new = {frame: 1 for frame in weights if frame not in self._known}
        self._known.update(zip(new, embed_frames(self.encoder, new), strict=True))
        return [replace(self._known[frame], weight=weight) for frame, weight in weights.items()]

    def evidence(self, embeddings: Sequence[Embedding], weights: FittedWeights) -> Iterator[Evidence]:
        """Some labels match every picture, so each loses a part of its score for the mean one.

        A printed word may name a thing in view, but it is no event, so activities are scored without it.
        """
        picture, usual, activities = pool(embeddings), self._usual_cosines(weights), self._rows["activity"]
        cosines = np.zeros(len(usual), np.float32)
        cosines[self._noun_rows] = self._vectors.cosines(picture, self._noun_rows)
        cosines[activities] = self._vectors.cosines(picture - weights.printed_part(picture), activities)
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

    def _shares(self, scores: np.ndarray) -> np.ndarray:
        """The model's own probabilities, among labels of which just one is true."""
        return softmax(self.encoder.logits(scores.astype(float)))


def embed_keyframes(encoder: Encoder, frames: Sequence[Frame]) -> list[Embedding]:
    return embed_frames(encoder, weighed_keyframes(frames))


def weighed_keyframes(frames: Sequence[Frame]) -> dict[Frame, int]:
    """Title cards are passed over, unless there is little else."""
    others = [frame for frame in frames if not is_card(frame.image)]
    frames = others if len(others) > 1 else frames
    extra = math.ceil(max(0, frames[-1].seconds - frames[0].seconds - ONE_FRAME_SECONDS) / SECONDS_PER_FRAME)
    return {frames[index]: weight for index, weight in select_keyframes(frames, min(MAX_FRAMES, 1 + extra)).items()}


def embed_frames(encoder: Encoder, weights: Mapping[Frame, int]) -> list[Embedding]:
    images = [_without_bars(frame.image) for frame in weights]
    encoded, pictures = encoder.encode_images(list(map(evened_out, images))), list[Embedding]()
    for (frame, weight), image, rows in zip(weights.items(), images, encoded, strict=True):
        vector, counts = as_by_day(rows[0]) if is_night(image) else rows[0].copy(), Counter.load()(rows[1:])
        pictures.append(CountedPicture(vector, frame.seconds, encoder.name, weight, counts=counts, shot=frame.shot))
    return pictures


def prepared_image(image: np.ndarray) -> np.ndarray:
    return evened_out(_without_bars(image))


def each_second(frames: Sequence[Frame]) -> list[Frame]:
    """The nearest frame to each second, so that a brief shot or a skim's uneven frames weigh by their time."""
    times = np.array([frame.seconds for frame in frames])
    ticks = np.arange(times[0], times[-1] + 0.5)
    return [frames[place] for place in np.abs(times - ticks[:, None]).argmin(axis=1)]


def log_ranks(count: int) -> np.ndarray:
    """Labels are stored commonest first."""
    return np.log(np.arange(count) + 3.0)


def _without_bars(image: np.ndarray) -> np.ndarray:
    """Crop this frame's own black bars. The reader crops only those that last the whole video."""
    left, top, right, bottom = np.round(np.multiply(content_box([image]), image.shape[1::-1] * 2)).astype(int)
    return image[top:bottom, left:right]
