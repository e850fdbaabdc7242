"""An index of parsed passages, from which the paper's neighbourhoods are counted for any query."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FILE = "feelings-passages.npz"
VERB, ACTOR, STATE = "v:", "n:", "a:"  # a term is a word behind its part of speech
ROLES = ("subject", "object")
WINDOWS = ("win-0", "win-1", "win-2", "win-3")
NEIGHBOURHOODS = ("sent", *WINDOWS, "coref", "event")


@dataclass(frozen=True)
class Lists:
    """Numbered lists of numbers, end to end."""

    lengths: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Lists":
        return cls(np.array([len(row) for row in lists], int), np.array([x for row in lists for x in row], int))

    @cached_property
    def _ends(self) -> np.ndarray:
        return self.lengths.cumsum(dtype=np.int64)

    def gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values in some lists, and for each the position in `rows` that it came from."""
        lengths = self.lengths[rows].astype(np.int64)
        owners = np.repeat(np.arange(len(rows)), lengths)
        places = np.arange(len(owners)) + (self._ends[rows] - lengths.cumsum())[owners]
        return self.values[places].astype(np.int64), owners

    def inverted(self, size: int) -> "Lists":
        """For each value below `size`, the lists that hold it."""
        rows = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return Lists(np.bincount(self.values, minlength=size), rows[np.argsort(self.values, kind="stable")])


class Neighbourhoods(NamedTuple):
    """Stretches of text around a verb. Term `terms[i]` is in stretch `owners[i]`; no pair repeats."""

    size: int
    owners: np.ndarray
    terms: np.ndarray


@dataclass(frozen=True)
class PassageIndex:
    terms: np.ndarray
    token_count: np.ndarray
    passage_lengths: np.ndarray  # in sentences
    sentence_terms: Lists
    being_sentences: Lists  # a being is a coreference chain
    being_terms: Lists  # its nouns, and the states that the text gives it
    being_roles: Lists  # a role is 2 * verb term, plus 1 for the object
    synonyms: Lists  # for each actor's term, the other nouns of its commonest sense
    lambdas: np.ndarray  # the weights of unigrams, bigrams and trigrams, for each of NEIGHBOURHOODS

    @classmethod
    def load(cls, folder: Path) -> "PassageIndex":
        with np.load(folder / FILE) as arrays:
            parts: dict[str, Any] = dict(arrays)
        for name in (field.name for field in fields(cls) if field.type is Lists):
            parts[name] = Lists(parts.pop(f"{name}.lengths"), parts.pop(f"{name}.values"))
        return cls(**parts)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        for name in (field.name for field in fields(self)):
            if isinstance(part := getattr(self, name), Lists):
                for key, array in (("lengths", part.lengths), ("values", part.values)):
                    arrays[f"{name}.{key}"] = array.astype(np.min_scalar_type(array.max(initial=0)))
            else:
                arrays[name] = part
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms.tolist())}

    @cached_property
    def frequencies(self) -> np.ndarray:
        return np.bincount(self.sentence_terms.values, minlength=len(self.terms))

    @cached_property
    def _passage_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.passage_lengths)), self.passage_lengths)

    @cached_property
    def _term_sentences(self) -> Lists:
        return self.sentence_terms.inverted(len(self.terms))

    @cached_property
    def _role_beings(self) -> Lists:
        return self.being_roles.inverted(len(ROLES) * len(self.terms))

    def around(self, verb: int, kind: str, role: str | None = None) -> Neighbourhoods:
        """The neighbourhoods of a verb's term. Only coref and event can tell one role from the other."""
        if kind in ("coref", "event"):
            roles = [2 * verb + place for place, name in enumerate(ROLES) if role in (name, None)]
            beings, _ = self._role_beings.gather(np.array(roles))
            sentences, owners = self.being_sentences.gather(beings)
            if kind == "coref":
                return self._collect(self.sentence_terms, sentences, self._passage_of[sentences])
            passages = np.zeros_like(beings)
            passages[owners] = self._passage_of[sentences]
            return self._collect(self.being_terms, beings, passages)
        sentences, _ = self._term_sentences.gather(np.array([verb]))
        if kind == "sent":
            return self._collect(self.sentence_terms, sentences, sentences)
        reach = WINDOWS.index(kind)
        near = (sentences[:, None] + np.arange(-reach, reach + 1)).clip(0, len(self._passage_of) - 1)
        near = near[self._passage_of[near] == self._passage_of[sentences, None]]
        return self._collect(self.sentence_terms, near, self._passage_of[near])

    def _collect(self, lists: Lists, rows: np.ndarray, groups: np.ndarray) -> Neighbourhoods:
        terms, owners = lists.gather(rows)
        distinct, numbered = np.unique(groups, return_inverse=True)
        pairs = np.unique(numbered[owners] * len(self.terms) + terms)
        return Neighbourhoods(len(distinct), *np.divmod(pairs, len(self.terms)))
