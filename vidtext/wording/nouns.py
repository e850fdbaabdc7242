"""Noun phrases and pronouns: articles, plurals, mass nouns and possessives."""

import re
from functools import lru_cache
from typing import NamedTuple

from vidtext.core.clause import NUMBERS, NounPhrase
from vidtext.knowledge.inflection import plural_of
from vidtext.knowledge.lexicon import Lexicon, Noun

VOWEL_SOUND = re.compile(
    r"(?!uni[^mnd]|u[bkrst][aeiou]|eu|ewe|onc?e\b)[aeiou8]|hour|hono|honest|heir|x\W|mp\d|suv\b|1[18](?!\d)"
)


class Pronouns(NamedTuple):
    subject: str
    object: str
    owner: str


class Nouns:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        # The planner words hundreds of clauses a clip, from a few dozen nouns.
        self.phrase, self.pronouns = lru_cache(20_000)(self._phrase), lru_cache(5000)(self._pronouns)

    def _phrase(
        self,
        noun: str,
        form: str | None = None,
        *,
        count: int = 1,
        attribute: str | None = None,
        owner: str = "their",
    ) -> NounPhrase:
        """`form` is a, another, the, own, bare, plural, own plural or group. By default it is the noun's usual one."""
        entry = self.entry(noun)
        form = form or entry.form
        if count > 1 and not entry.mass:
            return NounPhrase(join(NUMBERS.get(count), attribute, self._plural(noun)), noun, plural=True)
        if form == "group":
            return NounPhrase(join("a group of", attribute, self._plural(noun)), noun, plural=True)
        is_pair, is_plural = self.is_pair(noun), form.endswith("plural")
        words = join(attribute, self._plural(noun) if is_plural else noun)
        determiners = {"the": "the", "own": owner, "own plural": owner}
        if not is_pair:
            determiners |= {"a": _article(words), "another": "another"}
        return NounPhrase(join(determiners.get(form), words), noun, is_pair or is_plural)

    def _pronouns(self, noun: str, *, plural: bool = False) -> Pronouns:
        if not plural:
            if any(self._lexicon.is_kind_of(noun, kind) for kind in ("woman", "girl", "female")):
                return Pronouns("she", "her", "her")
            if any(self._lexicon.is_kind_of(noun, kind) for kind in ("man", "boy", "male")):
                return Pronouns("he", "him", "his")
            if self.entry(noun).category != "person":
                return Pronouns("it", "it", "its")
        return Pronouns("they", "them", "their")

    def is_pair(self, noun: str) -> bool:
        """Whether the noun is plural as it stands: "scissors", "goggles"."""
        entry = self.entry(noun)
        return bool(re.search(r"[^siu]s$", noun)) and entry.category == "thing" and (entry.mass or entry.plural == noun)

    def entry(self, noun: str) -> Noun:
        """An unknown noun is taken for a countable thing."""
        known = self._lexicon.known_noun(noun.partition(" of ")[0])
        return self._lexicon.nouns[known] if known else Noun("", "thing")

    def _plural(self, noun: str) -> str:
        return self._lexicon.nouns[noun].plural if noun in self._lexicon.nouns else plural_of(noun)


def join(*words: str | None) -> str:
    return " ".join(filter(None, words))


def _article(words: str) -> str:
    if re.match(r"[A-Z]{2,4}\b", words):  # an initialism is spelt out: "a USB stick", "an MRI scanner"
        return "an" if words[0] in "AEFHILMNORSX" else "a"
    return "an" if VOWEL_SOUND.match(words.lower()) else "a"
