"""The default detector of actions: X-CLIP's view of the stretch in which most moves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from vidtext import Embedding, Evidence, Frame, Sampling, Settings
from vidtext.detection.toolkit import FittedWeights, largest, softmax
from vidtext.models.siglip import Encoder, pool
from vidtext.models.xclip import VideoEncoder

from .windows import Window, busiest_window

SAMPLING = Sampling(frames_per_second=4, short_side_pixels=256)
SHARPNESS, RARITY = 50, -0.5  # of a phrase's score and its log rank, in weighing it among its verb's phrases
TOP_VERBS, TOP_PHRASES = 10, 4


class XclipDetector:
    """A verb's name is all of its phrases together, so no one wording decides it."""

    sampling = SAMPLING
    open_vocabulary = thread_safe = True

    def __init__(self, settings: Settings) -> None:
        self.encoder = VideoEncoder(threads=settings.threads)
        self.encoder.fetch("video")  # most clips do without it, so it loads when one does not
        self._knowledge, self._vectors = settings.knowledge, settings.knowledge.motion_vectors
        rows: dict[str, list[int]] = defaultdict(list)
        for row, label in enumerate(self._vectors.labels):
            rows[settings.knowledge.lexicon.lemma(label.split()[0])].append(row)
        self.verbs = {verb: number for number, verb in enumerate(rows)}
        self._phrase_rows = [np.array(found) for found in rows.values()]
        self._verb_of_row = np.zeros(len(self._vectors.labels), int)
        for number, found in enumerate(self._phrase_rows):
            self._verb_of_row[found] = number
        self._log_ranks = np.log1p(np.arange(len(self._verb_of_row)))
        self.log_frequencies = np.log(np.bincount(self._verb_of_row, np.exp(-self._log_ranks)))

    def detect(self, frames: Sequence[Frame]) -> Iterator[Evidence | Embedding]:
        if self.verbs and (window := busiest_window(frames, self.encoder.frames, self.encoder.side_pixels)):
            embedding = embed_window(self.encoder, window)
            yield embedding
            span = {"seconds": round(window.start_seconds, 3), "end_seconds": round(window.end_seconds, 3)}
            yield from self.evidence(embedding.vector, self._knowledge.fitted, **span)

    def detect_quickly(self, frames: Sequence[Frame], seen: Sequence[Embedding]) -> Iterator[Evidence | Embedding]:
        """Nothing, where the pictures settle it. Somebody too small to show in them may show in motion."""
        pictures, knowledge = [one for one in seen if one.encoder == Encoder.name], self._knowledge
        if not knowledge.fitted.shows_somebody(pictures) or knowledge.compute_gate.needs_motion(pool(pictures)):
            yield from self.detect(frames)

    def evidence(self, vector: np.ndarray, weights: FittedWeights, **span: float) -> Iterator[Evidence]:
        """The likeliest verbs. Each one's probability is shared among its likeliest phrases."""
        model = weights.verb_model
        centred = vector - model.mean_window
        scores, odds, names = self.score(centred)
        log_odds = model.slope * names + model.prior * self.log_frequencies
        corrections = np.einsum("ij,j->i", model.corrections, centred) + model.biases
        for verb, correction in zip(model.verbs, corrections.tolist(), strict=True):
            if verb in self.verbs:
                log_odds[self.verbs[verb]] += correction
        probabilities = softmax(log_odds)
        for number in largest(probabilities, TOP_VERBS):
            rows = self._phrase_rows[number]
            rows = rows[largest(odds[rows], TOP_PHRASES)]
            for row, share in zip(rows.tolist(), probabilities[number] * odds[rows] / odds[rows].sum(), strict=True):
                known: dict = span | {"score": round(float(scores[row]), 4), "in_motion": True}
                yield Evidence(self._vectors.labels[row], "activity", float(f"{share:.5g}"), **known)

    def score(self, centred: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each phrase's cosine and its odds, and the log of each verb's odds, by the names alone."""
        scores = self._vectors.cosines(centred)
        odds = np.exp(SHARPNESS * scores + RARITY * self._log_ranks)
        return scores, odds, np.log(np.bincount(self._verb_of_row, odds))


def embed_window(encoder: VideoEncoder, window: Window) -> Embedding:
    middle = (window.start_seconds + window.end_seconds) / 2
    return Embedding(encoder.embed_windows([window.pictures])[0], middle, encoder.name)
