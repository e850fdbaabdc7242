"""Scores subject-verb-object triples as Krishnamoorthy et al. (2013) do."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vidtext.core.clause import Triple
from vidtext.knowledge.lexicon import Lexicon
from vidtext.mining.clauses import extract_clauses
from vidtext.mining.parsing import map_parsed
from vidtext.mining.similarity import wup

Words = tuple[str | None, str | None, str | None]


class Accuracy(NamedTuple):
    """In percent."""

    subject: float
    verb: float
    object: float
    all: float


def comparable(triple: Sequence[str | None] | None, lexicon: Lexicon) -> Words:
    """A noun goes by its head, after the lexicon's synonyms, and any person is "person". Verbs lose particles."""

    def noun(word: str | None) -> str | None:
        if word is None:
            return None
        return "person" if lexicon.category(word) == "person" else (lexicon.known_noun(word) or word).split()[-1]

    subject, verb, _, target = triple or (None,) * 4
    return noun(subject), verb and verb.split()[0], noun(target)


def gold_triples(captions: Sequence[Sequence[str]], lexicon: Lexicon) -> list[Words]:
    """For each clip, the subject, the verb and the object that most of its captions' first clauses have."""
    firsts = (
        first for chunk in map_parsed((text for texts in captions for text in texts), _first_clauses) for first in chunk
    )
    return [majority([comparable(first, lexicon) for _ in texts if (first := next(firsts))]) for texts in captions]


def _first_clauses(docs: list[Any]) -> list[tuple[str | None, ...] | None]:
    return [next((clause[:4] for clause in extract_clauses(doc) if clause.subject), None) for doc in docs]


def majority(votes: Sequence[Words]) -> Words:
    """Having no object needs more than half of the votes to win, since the objects split theirs."""
    subjects, verbs, objects = (Counter(vote[slot] for vote in votes if vote[slot]) for slot in range(3))
    subject, verb, target = (max(tally, key=tally.__getitem__, default=None) for tally in (subjects, verbs, objects))
    return subject, verb, target if 2 * objects.total() >= len(votes) else None


def binary_accuracy(said: Sequence[Words], gold: Sequence[Words]) -> Accuracy:
    right = np.array(said, dtype=object) == np.array(gold, dtype=object)
    return Accuracy(*(100 * np.append(right.mean(axis=0), right.all(axis=1).mean())).tolist())


def wup_accuracy(said: Sequence[Words], gold: Sequence[Words]) -> Accuracy:
    """As in the paper, `all` is the mean of the three."""
    credit = [
        [
            wup(ours, theirs, kind) if ours and theirs else float(ours == theirs)
            for ours, theirs, kind in zip(*pair, "nvn", strict=True)
        ]
        for pair in zip(said, gold, strict=True)
    ]
    return Accuracy(*(100 * np.append(np.mean(credit, axis=0), np.mean(credit))).tolist())


def vision_baseline(nouns: Sequence[str], verbs: Sequence[str]) -> Triple | None:
    """The best object does the best activity to the second best object."""
    return Triple(nouns[0], verbs[0], None, next(iter(nouns[1:]), None)) if nouns and verbs else None
