"""Reads a detector's labels as lemmas."""

import re
from functools import lru_cache
from typing import NamedTuple

from vidtext.knowledge import Knowledge
from vidtext.knowledge.inflection import PARTICLES, base_forms, guess_verb
from vidtext.knowledge.usage import PREPOSITIONS

DETERMINERS = {"a", "an", "the", "some", "his", "her", "its", "their", "another"}


class Predicate(NamedTuple):
    verb: str
    preposition: str | None = None
    object: str | None = None
    wording: str | None = None  # the label's own words for its object and whatever follows


class LabelReader:
    def __init__(self, knowledge: Knowledge) -> None:
        self._lexicon, self._usage = knowledge.lexicon, knowledge.usage
        self.noun = lru_cache(maxsize=50_000)(self._noun)
        self.activity = lru_cache(maxsize=50_000)(self._activity)

    def _noun(self, label: str) -> str:
        """ "Dogs" is "dog". A word that the lexicon lacks stays as it was typed."""
        words = _words(label)
        while len(words) > 1 and words[0].lower() in DETERMINERS:
            del words[0]
        lower = " ".join(words).lower()
        if lower in self._lexicon.nouns or lower in self._lexicon.synonyms:
            return lower
        if lower in self._lexicon.singulars:
            return self._lexicon.singulars[lower]
        head = words[-1].lower()
        return " ".join(
            [
                *words[:-1],
                words[-1] if head in self._lexicon.nouns else self._lexicon.singulars.get(head, words[-1]),
            ]
        )

    def _activity(self, label: str) -> Predicate:
        words = _words(label)
        lower = [word.lower() for word in words]
        verb = self._verb(lower[0], alone=len(words) == 1)
        if (
            len(words) > 1
            and lower[-1].endswith("ing")
            and not lower[0].endswith("ing")
            and lower[-2] not in DETERMINERS
        ):
            return Predicate(" ".join([*lower[:-1], self._verb(lower[-1], alone=True) or lower[-1]]))  # "ice skating"
        if verb is None:
            return Predicate("do", None, self._noun(label), " ".join(words))  # "yoga", "wave2"
        if len(words) > 1 and lower[1] in PARTICLES and self._is_particle(verb, lower[1], words[2:]):
            return self._with_object(f"{verb} {lower[1]}", words[2:])
        return self._with_object(verb, words[1:])

    def _verb(self, word: str, *, alone: bool) -> str | None:
        if word in self._lexicon.verb_bases:
            return self._lexicon.verb_bases[word]
        if bases := base_forms(word, "VERB"):
            return bases[0]
        if re.fullmatch(r"[a-z-]{2,}ing", word):
            return guess_verb(word)
        return word if alone and word.isalpha() and not self._lexicon.known_noun(word) else None

    def _is_particle(self, verb: str, word: str, rest: list[str]) -> bool:
        """ "Picking up a ball" has a particle, and "walking up a hill" a preposition."""
        if not rest or rest[0] in PREPOSITIONS:
            return True
        if f"{word} {rest[0]}" in PREPOSITIONS:
            return False
        shares = self._usage.preposition_shares(verb, self._noun(" ".join(rest)), self._lexicon)
        return word not in PREPOSITIONS or (f"{verb} {word}" in self._lexicon.verbs and word not in shares)

    def _with_object(self, verb: str, words: list[str]) -> Predicate:
        lower = [word.lower() for word in words]
        length = next((n for n in (2, 1) if len(words) > n and " ".join(lower[:n]) in PREPOSITIONS), 0)
        rest = words[length:]
        if not rest:
            return Predicate(verb)
        end = next((at for at in range(1, len(rest)) if rest[at].lower() in PREPOSITIONS), len(rest))
        return Predicate(verb, " ".join(lower[:length]) or None, self._noun(" ".join(rest[:end])), " ".join(rest))


def _words(label: str) -> list[str]:
    return label.replace("_", " ").split() or [label]
