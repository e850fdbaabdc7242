"""Chooses how sure a tag or a setting must be, and how much print stands out."""

from collections.abc import Sequence

import numpy as np

from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import Scorers, Thresholds
from vidtext.planning.scoring import score
from vidtext.planning.tags import choose_tags

from .captions import share_using, stems_by_caption
from .examples import Example

COLLECTION = "msrvtt"  # the probabilities are on its scale
TRUE_TAGS, TRUE_SETTINGS = 0.57, 0.9  # the share of each that some caption must have
PRINTED_CLIPS = 0.01  # the share of everyday clips that may lose a verb to a word on screen
PROBABILITIES = np.arange(0.2, 1, 0.02)


def choose(examples: Sequence[Example], fitted: Scorers, knowledge: Knowledge) -> Thresholds:
    """Each is the lowest that keeps its promise."""
    tags, settings, prints = [], [], []
    for one in (one for one in examples if one.clip.collection == COLLECTION):
        scores, stems = score(one.candidates, fitted), stems_by_caption(one.clip.captions)
        prints.append(one.seen.print_strength)
        for tag, probability in choose_tags(one.candidates, scores, one.seen.findings, PROBABILITIES[0]).items():
            tags.append((probability, share_using(tag, stems) > 0))
            if tag in knowledge.usage.settings and knowledge.lexicon.category(tag) == "place":
                settings.append(tags[-1])
    return Thresholds(
        _least_probability(tags, TRUE_TAGS),
        _least_probability(settings, TRUE_SETTINGS),
        round(float(np.quantile(prints, 1 - PRINTED_CLIPS)), 2),
    )


def _least_probability(found: Sequence[tuple[float, bool]], precision: float) -> float:
    probabilities, are_true = np.array(found).T
    precise = (
        least
        for least in PROBABILITIES
        if (kept := probabilities >= least).any() and are_true[kept].mean() >= precision
    )
    return round(float(next(precise, 1)), 2)
