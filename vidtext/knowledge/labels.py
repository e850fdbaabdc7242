"""Reads a detector's labels as lemmas."""

import re
from functools import lru_cache
from typing import NamedTuple

from vidtext.core.clause import MANY, NUMBERS
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import DETERMINERS, PARTICLES, PREPOSITIONS
from vidtext.knowledge.inflection import base_forms, conjugate, plural_of
from vidtext.knowledge.lexicon import PLAIN_PEOPLE
from vidtext.knowledge.typed_words import (
    ABSENCE,
    denied,
    leading_preposition,
    singular,
    split_label,
    verb_lemma,
    without_leading,
)

COUNTS = {word: count for count, word in NUMBERS.items()}


class Predicate(NamedTuple):
    verb: str
    preposition: str | None = None
    object: str | None = None
    wording: str | None = None  # the label's own words for its object and whatever follows


class LabelReader:
    def __init__(self, knowledge: Knowledge) -> None:
        self._lexicon, self._usage = knowledge.lexicon, knowledge.usage
        self._knowledge = knowledge
        # Some verbs are known only with a particle, and the dictionary is slow to load.
        heads = {verb.participle.split()[0]: name.split()[0] for name, verb in self._lexicon.verbs.items()}
        self._phrasal_heads = {word: head for word, head in heads.items() if word not in self._lexicon.verb_bases}
        self.noun = lru_cache(maxsize=50_000)(self._noun)
        self.activity = lru_cache(maxsize=50_000)(self._activity)

    def count(self, label: str) -> int:
        """How many a noun's label says there are: "two dogs", "dogs"."""
        words = [word.lower() for word in split_label(label)]
        is_plural = self.noun(label).split()[-1].lower() != words[-1]
        return COUNTS.get(words[0], MANY) if is_plural else 1

    def absent_thing(self, label: str) -> str | None:
        """What a label says is not there: "no helmet", "NO-Hardhat", "without a mask"."""
        text = " ".join(split_label(label))
        return text[match.end() :].lower() if (match := ABSENCE.match(text)) else None

    def _noun(self, label: str) -> str:
        """The singular, with no determiner. A word that the lexicon lacks stays as it was typed."""
        words, lexicon = split_label(label), self._lexicon
        # A number is a count only before a plural: "two dogs", but "three point shot".
        is_plural = words[-1].lower() in lexicon.singulars or words[-1].endswith("s")
        words = without_leading(words, {*DETERMINERS, *COUNTS} if is_plural else DETERMINERS)
        lower, head = " ".join(words).lower(), words[-1].lower()
        if lower in lexicon.nouns or lower in lexicon.synonyms:
            return lower
        if lower in lexicon.singulars:
            return lexicon.singulars[lower]
        if head not in lexicon.nouns and " of " not in lower:
            words[-1] = singular(words[-1], lexicon)
        return " ".join(words)

    def _activity(self, label: str) -> Predicate:
        if (numbered := re.fullmatch(r"\d{1,2}-([A-Za-z]+)", label)) and self._verb(numbered[1].lower(), alone=False):
            label = numbered[1]  # the folder "1-walk"
        words = split_label(label)
        if opposite := denied(label):  # "not moving", "no smoking"
            positive = self._activity(opposite)
            return positive._replace(verb=f"not {positive.verb}")
        if len(words) > 1 and words[-1].lower() == "detected":
            del words[-1]
        if len(words) > 1 and words[1].endswith("ing") and words[0].lower() in PLAIN_PEOPLE:
            del words[0]  # "person walking"
        lower = [word.lower() for word in words]
        compound = self._lexicon.singulars.get(" ".join(lower))
        if compound and len(words) > 1 and ("do", None, compound) in self._knowledge.clauses.by_phrase:
            return Predicate("do", None, compound, " ".join(words))  # "jumping jacks"
        if self._is_state(lower):
            return Predicate("be", None, " ".join(lower), " ".join(lower))
        verb = self._verb(lower[0], alone=len(words) == 1 and not words[0].isupper())
        if len(words) == 2 and lower[1].endswith("ing") and not lower[0].endswith("ing"):
            return Predicate(f"{lower[0]} {self._verb(lower[1], alone=True) or lower[1]}")  # "ice skating"
        if verb is None and len(words) > 1 and (words[0][0].isdigit() or lower[0] in COUNTS):
            # A singular gets no wording of its own, so that the realizer adds an article: "a 360 flip".
            return Predicate("do", None, self._noun(label), " ".join(words) if self.count(label) > 1 else None)
        if verb is None and len(words) == 1 and self._is_countable(lower[0]):
            return Predicate("do", None, lower[0])  # "a handshake"
        if verb is None:
            return Predicate("do", None, self._noun(label), " ".join(words))  # "yoga", "wave2"
        if len(words) > 1 and lower[1] in PARTICLES and self._is_particle(verb, lower[1], words[2:]):
            return self._with_object(f"{verb} {lower[1]}", words[2:])
        return self._with_object(verb, words[1:])

    def _is_state(self, words: list[str]) -> bool:
        """Whether the words follow "is" as they stand: "asleep", "injured", "on the phone"."""
        first = words[0]
        if first in PREPOSITIONS and len(words) > 1 and not words[-1].endswith("ing"):
            return True
        if first in self._lexicon.verb_bases or first in self._lexicon.nouns or first.endswith("ing"):
            return False
        if verbs := base_forms(first, "VERB"):
            is_participle = first not in verbs and first == conjugate(verbs[0], "VBN")
            return is_participle and (len(words) == 1 or words[1] in PREPOSITIONS)
        return len(words) == 1 and bool(base_forms(first, "ADJ") or base_forms(first, "ADV"))

    def _verb(self, word: str, *, alone: bool) -> str | None:
        """An unknown word is taken for a verb if it is the whole label."""
        if lemma := self._phrasal_heads.get(word) or verb_lemma(word, self._lexicon):
            return lemma
        is_noun = self._lexicon.known_noun(word) or base_forms(word, "NOUN")
        return word if alone and word.isalpha() and not is_noun else None

    def _is_countable(self, word: str) -> bool:
        if entry := self._lexicon.nouns.get(word):
            return entry.form == "a" and not entry.mass
        return word in base_forms(word, "NOUN") and plural_of(word) != word

    def _is_particle(self, verb: str, word: str, rest: list[str]) -> bool:
        """Tell the particle of "picking up a ball" from the preposition of "walking up a hill"."""
        if not rest or rest[0] in PREPOSITIONS:
            return True
        if f"{word} {rest[0]}" in PREPOSITIONS:
            return False
        shares = self._usage.preposition_shares(verb, self._noun(" ".join(rest)), self._lexicon)
        return word not in PREPOSITIONS or (f"{verb} {word}" in self._lexicon.verbs and word not in shares)

    def _with_object(self, verb: str, words: list[str]) -> Predicate:
        preposition, rest = leading_preposition(words)
        if not rest:
            return Predicate(verb)
        end = next((at for at in range(1, len(rest)) if rest[at].lower() in PREPOSITIONS), len(rest))
        return Predicate(verb, preposition, self._noun(" ".join(rest[:end])), " ".join(rest))
