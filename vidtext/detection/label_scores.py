"""Scores how well each of a user's own labels fits a part of a video."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vidtext.core.evidence import OWN_LABELS, Embedding, Evidence, verbs_in_motion
from vidtext.core.probability import sigmoid
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights, presence_probability
from vidtext.knowledge.typed_words import denied, split_label
from vidtext.models.siglip import Encoder, pool
from vidtext.models.xclip import VideoEncoder

LISTED_LABELS = 20  # only the best become evidence
MISFITS = 30  # the scorers are fitted on so many clips that a label does not fit for each one that it does
SURE_IN_MOTION = 0.25  # a verb's probability, squared. Above it, still pictures have nothing against a label

TextEncoders = tuple[Encoder, VideoEncoder]


def text_encoders(*, device: str, threads: int | None) -> TextEncoders:
    """Apart from the detectors' own, so that the text towers' memory can be freed."""
    return Encoder(device=device, threads=threads), VideoEncoder(threads=threads)


class LabelScorer:
    """A label is judged by how near its score comes to that of the best mined label of its kind.

    The encoders overlook a "not", so a label that denies is judged by the absence of what it denies.
    """

    def __init__(self, labels: Mapping[str, Evidence], knowledge: Knowledge, encoders: TextEncoders) -> None:
        """`labels` are by their text as it was written."""
        self.labels, self._knowledge = labels, knowledge
        words = [" ".join(split_label(denied(label.label) or label.label)).lower() for label in labels.values()]
        self.is_activity = np.array([label.kind == "activity" for label in labels.values()])
        self._is_denial = np.array([bool(denied(label.label)) for label in labels.values()])
        # It takes somebody to go without a helmet, but nobody for there to be no smoke.
        self._needs_somebody = self.is_activity | [
            knowledge.lexicon.category(text) in ("thing", None) for text in words
        ]
        texts = [
            text if is_activity else f"a {text}" for text, is_activity in zip(words, self.is_activity, strict=True)
        ]
        self._verbs = [knowledge.lexicon.lemma(text.split()[0]) for text in words]
        self._still = encoders[0].embed_texts_cached([f"{text}." for text in texts])
        self._moving = np.zeros((len(texts), VideoEncoder.dimensions), np.float32)
        self._moving[self.is_activity] = encoders[1].embed_texts_cached(np.array(texts)[self.is_activity].tolist())

    def score(
        self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding]
    ) -> tuple[dict[str, float], list[Evidence]]:
        """Every label's probability, and the best labels as evidence. `evidence` is the open-vocabulary detectors'.

        A label's `score` is how far it is ahead of the best mined label of its kind.
        """
        labels, fitted = list(self.labels.values()), self._knowledge.fitted
        if pictures := [one for one in embeddings if one.encoder == Encoder.name]:
            columns = self.features(evidence, embeddings, fitted)
            activity, noun = (fitted.label_scorers[kind](columns)[:, 0] for kind in ("activity", "noun"))
            log_odds = np.where(self.is_activity, activity, noun)
            somebody = np.where(self._needs_somebody, presence_probability(pictures, fitted.presence), 1)
            # To deny a label is to ask whether it is so, and then either answer is as likely beforehand.
            probabilities = np.where(
                self._is_denial, somebody * sigmoid(-log_odds - np.log(MISFITS)), sigmoid(log_odds)
            )
            centring = np.array([fitted.calibrations[label.kind].centring for label in labels])
            margins = columns["score"] - centring * columns["score of the mean picture"] - columns["best mined score"]
            margins = np.where(columns["verb sure in motion"] > SURE_IN_MOTION, margins.clip(0), margins)
            margins = np.where(self._is_denial, 0, margins)
            seconds = round(max(pictures, key=lambda one: one.weight).seconds, 3)
        else:  # a user's own open-vocabulary detector has looked for them
            found = {item.label: item.probability for item in sorted(evidence, key=lambda item: item.probability)}
            probabilities = np.array([found.get(label.label, 0.0) for label in labels])
            margins, seconds = np.zeros(len(labels)), None
        rounded, margins = probabilities.round(4).tolist(), margins.round(4)
        best = [
            replace(labels[row], probability=rounded[row], score=margins[row], seconds=seconds, detector=OWN_LABELS)
            for row in largest(probabilities, LISTED_LABELS)
        ]
        return dict(zip(self.labels, rounded, strict=True)), best

    def features(
        self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding], fitted: FittedWeights
    ) -> dict[str, np.ndarray]:
        best: dict[tuple[bool, bool], float] = defaultdict(float)  # by whether of an activity, and seen in motion
        verbs = verbs_in_motion(evidence, lambda label: self._knowledge.lexicon.lemma(label.split()[0]))
        for item in evidence:
            key = item.kind == "activity", bool(item.in_motion)
            best[key] = max(best[key], item.score or 0)
        picture = pool([one for one in embeddings if one.encoder == Encoder.name])
        cosines, usual = (np.einsum("ij,j->i", self._still, vector) for vector in (picture, fitted.mean_picture))
        cosines -= self.is_activity * np.einsum("ij,j->i", self._still, fitted.printed_part(picture))
        windows = [one.vector - fitted.verb_model.mean_window for one in embeddings if one.encoder == VideoEncoder.name]
        moving = np.einsum("ij,j->i", self._moving, windows[0]) if windows else np.zeros(len(cosines))
        return {
            "score": cosines,
            "score of the mean picture": usual,
            "best mined score": np.where(self.is_activity, best[True, False], best[False, False]),
            "score in motion": moving,
            "best mined score in motion": np.full(len(cosines), best[True, True]),
            "verb sure in motion": np.square([verbs[verb] for verb in self._verbs]),
        }
