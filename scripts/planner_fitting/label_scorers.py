"""Fits the probability that a user's own label fits a clip. Mined labels stand in for users' ones."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from vidtext import Evidence
from vidtext.detection.label_scores import MISFITS, LabelScorer, text_encoders
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights, Perceptron
from vidtext.knowledge.function_words import FUNCTION_WORDS

from . import actions
from .captions import stem, stems_by_caption
from .clips import Clip
from .networks import fit_logistic

LABELS = {"activity": 1200, "noun": 500}  # drawn from five times as many of the commonest
SKIPPED = 30  # the very commonest, such as "talking", fit most clips whatever they show
MIN_SHARE = 0.15  # of a clip's captions, for a label to fit it. One that none uses does not
MAX_FITS = 6  # clips for each label
STILL_FEATURES = ("score", "score of the mean picture", "best mined score")


def fit(
    clips: Sequence[Clip],
    by_fold: dict[int, FittedWeights],
    knowledge: Knowledge,
    detect: Callable[..., list[Evidence]],
) -> dict[str, Perceptron]:
    labels = _stand_ins(clips, knowledge)
    scorer = LabelScorer({label.label: label for label in labels}, knowledge, text_encoders(device="cpu", threads=None))
    labels, generator = list(scorer.labels.values()), np.random.default_rng(0)
    needed = [{stem(word) for word in label.label.split() if word not in FUNCTION_WORDS} for label in labels]
    features, shares = [], []
    for clip in clips:
        weights = by_fold[clip.fold]
        features.append(scorer.features(detect(clip, weights), [*clip.pictures, *filter(None, [clip.window])], weights))
        stems = stems_by_caption(clip.captions) or [set(map(stem, actions.verbs_of(clip)))]
        shares.append([sum(words <= used for used in stems) / len(stems) for words in needed])
    tables, shares = {name: np.array([one[name] for one in features]) for name in features[0]}, np.array(shares)
    is_captioned, scorers = np.array([bool(clip.captions) for clip in clips]), {}
    for kind, is_of_kind in (("activity", scorer.is_activity), ("noun", ~scorer.is_activity)):
        rows, columns = [], []
        for column in np.flatnonzero(is_of_kind):
            # Each label has as many misfits for each fit, or the scorer would learn which labels are popular.
            fitting = generator.permutation(np.flatnonzero(shares[:, column] >= MIN_SHARE))[:MAX_FITS]
            unused = np.flatnonzero((shares[:, column] == 0) & (is_captioned | (kind == "activity")))
            rows += [*fitting, *generator.choice(unused, MISFITS * len(fitting))]
            columns += [column] * (len(rows) - len(columns))
        chosen = {name: table[rows, columns] for name, table in tables.items()}
        names = list(chosen) if kind == "activity" else STILL_FEATURES
        scorers[kind] = fit_logistic(chosen, names, shares[rows, columns] > 0)
    return scorers


def _stand_ins(clips: Sequence[Clip], knowledge: Knowledge) -> list[Evidence]:
    vectors, draw = knowledge.vectors, random.Random(0).sample
    labels = []
    for kind, kinds, count in (("activity", ["activity"], LABELS["activity"]), ("object", ["object"], LABELS["noun"])):
        rows = np.flatnonzero(np.isin(vectors.kinds, kinds))[SKIPPED : 5 * count].tolist()
        labels += (Evidence(vectors.labels[row], kind) for row in draw(rows, min(count, len(rows))))
    verbs = sorted({verb for clip in clips if clip.action for verb in actions.verbs_of(clip)})
    return labels + [Evidence(knowledge.lexicon.verbs[verb].participle, "activity") for verb in verbs]
