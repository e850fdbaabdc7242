"""Tells whether a statement has a subject, verb, object or feeling, however the word was typed."""

from collections.abc import Callable
from functools import cache

from vidtext.collection.store.line_index import texts_of
from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import likeliest_states
from vidtext.core.errors import InputError
from vidtext.knowledge import Knowledge
from vidtext.knowledge.inflection import base_forms, conjugate

FILLERS = ("a", "an", "the", "to", "is", "are")


class Filters:
    def __init__(self, *, feeling: str | None = None, **roles: str | None) -> None:
        self._roles = {
            role: _verb_test(typed) if role == "verb" else _noun_test(typed)
            for role, typed in roles.items()
            if typed is not None
        }
        self._feelings = None if feeling is None else _feeling_forms(feeling)

    def accept(self, statement: Record) -> bool:
        if self._feelings and self._feelings.isdisjoint(likeliest_states(statement)):
            return False
        return all((word := statement.get(role)) and test(word) for role, test in self._roles.items())

    def may_accept(self, line: bytes) -> bool:
        """False if no statement in the line can pass. This is much quicker than parsing it."""
        if not all(any(map(test, texts_of(role, line))) for role, test in self._roles.items()):
            return False
        # Each of the likeliest states has an entry in `state_reasons`.
        return not self._feelings or not self._feelings.isdisjoint(texts_of("state", line))


def _words(typed: str) -> list[str]:
    if not (words := typed.casefold().replace("_", " ").split()):
        raise InputError("a filter is empty: give it a word, or leave it out")
    return words[1:] if words[0] in FILLERS and len(words) > 1 else words


def _noun_test(typed: str) -> Callable[[str], bool]:
    """A general noun takes in its kinds: "people" finds a woman, and "animal" a dog."""
    lexicon = Knowledge().lexicon
    *before, head = _words(typed)
    singulars = [name for name, noun in lexicon.nouns.items() if noun.plural == head]
    heads = (head, *singulars, *base_forms(head, "NOUN"))
    forms = {" ".join([*before, form]) for form in heads}
    forms |= {lexicon.synonyms[form] for form in forms if form in lexicon.synonyms}

    def test(noun: str) -> bool:
        names = {noun.casefold().replace("_", " ")}
        if known := lexicon.known_noun(noun):
            names |= {known, lexicon.nouns[known].category, *lexicon.nouns[known].parents}
        return not forms.isdisjoint(names)

    return cache(test)


def _verb_test(typed: str) -> Callable[[str], bool]:
    """A particle may be left out or added: "picked" finds "pick up", and "playing with" finds "play"."""
    head, *particle = _words(typed)
    heads = {head, Knowledge().lexicon.verb_bases.get(head, head), *base_forms(head, "VERB")}

    def test(verb: str) -> bool:
        its_head, _, its_particle = verb.casefold().replace("_", " ").partition(" ")
        return its_head in heads and (not particle or its_particle in ("", " ".join(particle)))

    return cache(test)


def _feeling_forms(typed: str) -> set[str]:
    """Many states are participles: "worry" and "worries" find "worried"."""
    word = " ".join(_words(typed))
    return {word, *base_forms(word, "ADJ"), *(conjugate(verb, "VBN") for verb in base_forms(word, "VERB"))}
