"""Finds the word that the tables have for a verb or a noun, and whether a noun has a mind."""

import difflib
import gzip
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache

from vidtext.core.errors import InputError
from vidtext.feelings.tables import StateTables
from vidtext.knowledge import Knowledge
from vidtext.knowledge.typed_words import likely_lemmas, split_words, without_leading

NEAREST_FILE = "feelings-nearest.json.gz"
MIN_SPELLING_MATCH = 0.8
MAX_CHARACTERS = 200
REMEMBERED_WORDS = 8192


class Names:
    def __init__(self, knowledge: Knowledge, tables: StateTables) -> None:
        self._knowledge, self._lexicon, self._tables = knowledge, knowledge.lexicon, tables
        self.verb = lru_cache(REMEMBERED_WORDS)(self._verb)
        self.noun = lru_cache(REMEMBERED_WORDS)(self._noun)

    def kind(self, noun: str | None) -> str | None:
        return self._tables.kinds.get(self.noun(noun) or "") if noun else None

    def parents(self, noun: str) -> Sequence[str]:
        return self._lexicon.parents(noun)

    def verbs_like(self, verb: str) -> Iterator[str]:
        """The verb, then ever less similar ones."""
        head = verb.split()[0]
        for word in (verb, head):
            yield word
            if word in self._nearest["verbs"]:
                yield self._nearest["verbs"][word]
        if verb in self._lexicon.verbs:
            similar = self._lexicon.verbs[verb].similar
            yield from sorted(similar, key=lambda other: -similar[other])

    def nouns_like(self, noun: str) -> Iterator[str]:
        """The noun, then ever more general ones."""
        yield noun
        yield from self._lexicon.generalisations(noun)
        head = noun.split()[-1]
        yield head
        if head in self._nearest["nouns"]:
            yield self._nearest["nouns"][head]

    def typed_verb(self, text: str, warnings: list[str]) -> str:
        """A verb as a user typed it, in any form. A stand-in for it is named in `warnings`."""
        head, *rest = _words(text, "activity")
        forms = [" ".join([base, *rest]) for base in self._bases(head, "VERB", self._tables.verbs)]
        return _nearest_known("activity", text, forms, self._tables.verbs, self.verb, warnings)

    def typed_noun(self, text: str, what: str, warnings: list[str]) -> str:
        *before, head = without_leading(_words(text, what))
        bases = ["person"] if head == "people" else self._bases(head, "NOUN", self._tables.kinds)
        forms = [" ".join([*before, base]) for base in bases]
        forms += [form.replace("-", " ") for form in forms]
        return _nearest_known(what, text, forms, self._tables.kinds, self.noun, warnings)

    def _bases(self, word: str, part_of_speech: str, known: Collection[str]) -> list[str]:
        return [word] if word in known else likely_lemmas(word, part_of_speech, self._lexicon)

    def _verb(self, verb: str) -> str | None:
        return next((word for word in self.verbs_like(verb) if word in self._tables.verbs), None)

    def _noun(self, noun: str) -> str | None:
        return next((word for word in self.nouns_like(noun) if word in self._tables.kinds), None)

    @cached_property
    def _nearest(self) -> dict[str, dict[str, str]]:
        return self._knowledge.read(lambda folder: json.loads(gzip.decompress((folder / NEAREST_FILE).read_bytes())))


def _words(text: str, what: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the {what} has {len(text)} characters; give a word or a short phrase")
    if not (words := split_words(text.lower())):
        raise InputError(f"the {what} is empty")
    return words


def _nearest_known(
    what: str,
    text: str,
    forms: list[str],
    known: Collection[str],
    back_off: Callable[[str], str | None],
    warnings: list[str],
) -> str:
    if exact := next((form for form in forms if form in known), None):
        return exact
    related = next(filter(None, map(back_off, forms)), None)
    nearest = related or next(iter(difflib.get_close_matches(forms[0], known, 1, MIN_SPELLING_MATCH)), None)
    if nearest is None:
        raise InputError(f"unknown {what} {text!r}, and no known word is near it; try a commoner English word")
    warnings.append(f"unknown {what} {text!r}: using {nearest!r}, the nearest known one")
    return nearest
