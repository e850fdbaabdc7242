"""Chooses the triple that agrees most with all the likely ones (minimum Bayes risk), not the single likeliest."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache

import numpy as np

from vidtext.core.clause import Hypothesis, Triple
from vidtext.knowledge.lexicon import Lexicon

TOP_CANDIDATES = 40
MIN_GAIN = 0.005
PERSON_CREDIT = 0.4  # for "person" where it was a man
KIND_CREDIT = 0.8  # for "dog" where it was a corgi
VERB_CREDIT = 0.4  # for "cutting" where it was slicing
WEIGHTS = {"subject": 1.0, "verb": 1.0, "object": 1.5, "subject+verb": 1.0, "verb+object": 1.0}


def choose(hypotheses: Sequence[Hypothesis], count: int, lexicon: Lexicon) -> list[Hypothesis]:
    """The best triple with its expected agreement, then those that cover most of the rest, each with its share."""
    if not hypotheses:
        return []
    triples = [hypothesis.triple for hypothesis in hypotheses]
    probabilities = np.array([hypothesis.probability for hypothesis in hypotheses])
    kind = cache(lexicon.everyday_kind)
    candidates = triples[:TOP_CANDIDATES]
    candidates += [
        t._replace(subject=kind(t.subject), object=kind(t.subject) if t.object == t.subject else t.object)
        for t in candidates
    ]
    candidates = list(dict.fromkeys(candidates))
    agreements = _agreement(candidates, triples, lexicon, kind)

    def gist(triple: Triple) -> tuple[str | None, ...]:
        return lexicon.category(triple.subject), triple.verb, triple.object and kind(triple.object)

    # The same thing, done by another of the kind, is no alternative.
    retold = _equal(list(map(gist, candidates)), list(map(gist, triples)))
    chosen: list[Hypothesis] = []
    covered = np.zeros(len(triples))
    for _ in range(count):
        gains = (np.maximum(agreements - covered, 0) * probabilities).sum(axis=1)
        best = int(gains.argmax())
        if gains[best] < MIN_GAIN:
            break
        chosen.append(Hypothesis(candidates[best], float(gains[best])))
        covered = np.maximum(covered, np.maximum(agreements[best], retold[best]))
    return chosen


def _agreement(
    said: Sequence[Triple], true: Sequence[Triple], lexicon: Lexicon, kind: Callable[[str], str]
) -> np.ndarray:
    """From 0 to 1 for each pair: the cosine of their words and pairs of words."""
    subject, verb, preposition, target = (_equal([t[part] for t in said], [t[part] for t in true]) for part in range(4))
    general = _equal([t.subject for t in said], [kind(t.subject) for t in true])
    subject = np.maximum(subject, general * [[PERSON_CREDIT if t.subject == "person" else KIND_CREDIT] for t in said])
    narrower = {t.verb: lexicon.expansion(t.verb) for t in said}
    covers = {name: [t.verb in kinds for t in true] for name, kinds in narrower.items()}
    verb = np.maximum(verb, VERB_CREDIT * np.array([covers[t.verb] for t in said]))
    said_object, true_object = (np.array([t.object is not None for t in triples]) for triples in (said, true))
    said_mutual, true_mutual = ([t.object == t.subject for t in triples] for triples in (said, true))
    target = np.maximum(target, subject * np.outer(said_mutual, true_mutual))  # "a person follows another person"
    target = target * said_object[:, None]
    shared = (
        WEIGHTS["subject"] * subject
        + WEIGHTS["verb"] * verb
        + WEIGHTS["object"] * target
        + WEIGHTS["subject+verb"] * subject * verb
        + WEIGHTS["verb+object"] * verb * preposition * target
    )
    for_object = WEIGHTS["object"] + WEIGHTS["verb+object"]
    said_size, true_size = (sum(WEIGHTS.values()) - for_object * ~has for has in (said_object, true_object))
    return shared / np.sqrt(np.outer(said_size, true_size))


def _equal(first: Sequence[Hashable], second: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    rows, columns = ([numbers.setdefault(word, len(numbers)) for word in words] for words in (first, second))
    return np.equal.outer(rows, columns).astype(float)
