"""Chooses which of each example's clauses are judged for truth and weighed for reward."""

from collections.abc import Callable, Sequence

import numpy as np

from vidtext.core.clause import Clause
from vidtext.core.ranking import largest
from vidtext.knowledge.lexicon import Lexicon
from vidtext.planning.scoring import score
from vidtext.planning.word_features import Columns

from . import scorers
from .examples import Example, judge
from .rewards import weigh

# Before there is a ranker, so many of the best clauses at each weight of information are judged, and weighed.
JUDGED, WEIGHED = {0.3: 1, 1: 1, 3: 1}, {0.5: 25, 2: 45}
RANKERS_BEST = 2  # these are then judged too
LABELLED_TIMES = 3  # a label costs nothing to ask, so more clauses are judged by it


def label_clauses(examples: Sequence[Example], worded: Callable[[Clause], str], lexicon: Lexicon) -> None:
    development = [one for one in examples if not one.clip.is_reserved]
    words, generator = scorers.fit_words(development), np.random.default_rng(0)
    columns = {one: scorers.columns_of(one, words) for one in examples}
    judge(
        ((one, place) for one in examples for place in _promising(columns[one], JUDGED, _times(one))),
        worded,
        lexicon,
    )
    # Others are drawn by chance, since the ranker must also learn to pass those over.
    drawn = {one: generator.permutation(len(one.candidates.proposals)).tolist() for one in examples}
    options = {one: list(dict.fromkeys(_promising(columns[one], WEIGHED, 1) + drawn[one])) for one in examples}
    weigh({one: places[: scorers.OPTIONS] for one, places in options.items()}, worded, lexicon)
    fitted = scorers.fit(development)
    best = {one: largest(score(one.candidates, fitted).merits, RANKERS_BEST * _times(one)) for one in examples}
    judge(((one, place) for one in examples for place in best[one].tolist()), worded, lexicon)


def _promising(columns: Columns, counts: dict[float, int], times: int) -> list[int]:
    """By their words' own scores."""
    merits = {weight: columns["all words"] + weight * columns["expected information"] for weight in counts}
    return [place for weight, count in counts.items() for place in largest(merits[weight], times * count).tolist()]


def _times(example: Example) -> int:
    return 1 if example.clip.captions else LABELLED_TIMES
