"""What a clause is worth beside its truth: how much it tells of its own clip, and how plainly."""

from collections.abc import Callable, Mapping

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from scripts.entailment import LineUp
from vidtext.core.clause import EXISTS, Clause
from vidtext.knowledge.lexicon import Lexicon

from . import actions
from .examples import Example, by_label

# The rates of exchange, against the loss of truth in `scorers.fit_merit`.
PICKING, AGREEMENT, NAMING = 2.3, 14, 4
VERBLESS_COST = 0.25  # users ask what somebody is doing, so "there is a man" is a last resort
RIVALS = 150  # a smaller line-up than the headline's, whose wins are too few to learn from


def weigh(asked: Mapping[Example, list[int]], worded: Callable[[Clause], str], lexicon: Lexicon) -> None:
    """Adds these proposals' rewards. Each collection has its own rare words."""
    for name in {one.clip.collection for one in asked}:
        examples = [one for one in asked if one.clip.collection == name]
        clauses = [[one.candidates.proposals[place].clause for place in asked[one]] for one in examples]
        if examples[0].clip.captions:
            rewards = _by_captions(examples, [list(map(worded, some)) for some in clauses])
        else:
            rewards = [_by_label(one, some, worded, lexicon) for one, some in zip(examples, clauses, strict=True)]
        for one, some, values in zip(examples, clauses, rewards, strict=True):
            values -= VERBLESS_COST * np.array([clause.action == EXISTS and not one.seen.nobody for clause in some])
            one.rewards = dict(zip(asked[one], values.tolist(), strict=True))


def _by_captions(examples: list[Example], sentences: list[list[str]]) -> list[np.ndarray]:
    """The chance of picking its clip, and its mean cosine with each caption, which favours people's own wording."""
    captions, rewards = [one.clip.captions for one in examples], []
    line_up = LineUp(captions, size=RIVALS)
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").fit(
        text for some in captions for text in some
    )
    for number, (texts, theirs) in enumerate(zip(sentences, captions, strict=True)):
        agreements = (vectorizer.transform(texts) @ vectorizer.transform(theirs).T).toarray().mean(axis=1)
        rewards.append(PICKING * line_up.picks(texts, [number] * len(texts)) + AGREEMENT * agreements)
    return rewards


def _by_label(example: Example, clauses: list[Clause], worded: Callable[[Clause], str], lexicon: Lexicon) -> np.ndarray:
    """To name the action earns as much as to make one up costs."""
    clip = example.clip
    truths = np.array([by_label(clip, one._replace(adjuncts=()), worded(one), lexicon) for one in clauses])
    if clip.action == actions.OTHER:
        return NAMING * np.nan_to_num(truths, nan=1)
    return NAMING * np.nan_to_num(truths, nan=0.5) * [one.action != EXISTS for one in clauses]
