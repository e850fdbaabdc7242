"""Tells whether a statement has a subject, verb, object or feeling, however the word was typed."""

from collections.abc import Callable
from functools import cache

from vidtext.collection.store.line_index import texts_of
from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import likeliest_states
from vidtext.core.errors import InputError
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import DETERMINERS, VERB_MARKERS
from vidtext.knowledge.typed_words import possible_lemmas, possible_states, split_words, without_leading


class Filters:
    def __init__(self, *, feeling: str | None = None, **roles: str | None) -> None:
        self._roles = {
            role: _verb_test(typed) if role == "verb" else _noun_test(typed)
            for role, typed in roles.items()
            if typed is not None
        }
        self._feelings = None if feeling is None else possible_states(" ".join(_words(feeling)))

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
    if not (words := split_words(typed.casefold())):
        raise InputError("a filter is empty: give it a word, or leave it out")
    return without_leading(words, DETERMINERS | VERB_MARKERS)


def _noun_test(typed: str) -> Callable[[str], bool]:
    """A general noun takes in its kinds: "people" finds a woman, and "animal" a dog."""
    lexicon = Knowledge().lexicon
    *before, head = _words(typed)
    forms = {" ".join([*before, lemma]) for lemma in possible_lemmas(head, "NOUN", lexicon)}
    forms |= {lexicon.synonyms[form] for form in forms if form in lexicon.synonyms}

    def test(noun: str) -> bool:
        return not forms.isdisjoint([" ".join(split_words(noun.casefold())), *lexicon.generalisations(noun)])

    return cache(test)


def _verb_test(typed: str) -> Callable[[str], bool]:
    """A particle may be left out or added: "picked" finds "pick up", and "playing with" finds "play"."""
    head, *particle = _words(typed)
    heads = possible_lemmas(head, "VERB", Knowledge().lexicon)

    def test(verb: str) -> bool:
        its_head, _, its_particle = verb.casefold().replace("_", " ").partition(" ")
        return its_head in heads and (not particle or its_particle in ("", " ".join(particle)))

    return cache(test)
