"""Tells whether a statement has a subject, verb, object or feeling, however the word was typed."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from vidtext.collection.store.line_index import texts_of
from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import likeliest_states
from vidtext.core.errors import InputError
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import DETERMINERS, VERB_MARKERS
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.typed_words import possible_lemmas, possible_states, split_words, without_leading

Typed = str | Sequence[str] | None  # any of several will do
_NOBODY, _CONFIDENCE = re.compile(rb'"nobody":\s*true'), re.compile(rb'"confidence":\s*(\d+(?:\.\d+)?(?:e-\d+)?)')


class Filters:
    def __init__(
        self,
        *,
        subject: Typed = None,
        verb: Typed = None,
        object: Typed = None,
        feeling: Typed = None,
        nobody: bool = False,
        people: bool = False,
        min_confidence: float | None = None,
    ) -> None:
        if nobody and people:
            raise InputError("nothing has both nobody and people in view; give one of the two")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise InputError(f"the least confidence is {min_confidence}; it must be from 0 to 1")
        typed = {"feeling": feeling, "subject": subject, "verb": verb, "object": object}
        words = {role: [one] if isinstance(one, str) else list(one or ()) for role, one in typed.items()}
        self.words = " ".join(" or ".join(given) for given in words.values() if given)
        self._feelings = {state for one in words.pop("feeling") for state in possible_states(" ".join(_words(one)))}
        self._roles = {
            role: _any_of([(_verb_test if role == "verb" else _noun_test)(one) for one in given])
            for role, given in words.items()
            if given
        }
        self._nobody, self._people, self._min_confidence = nobody, people, min_confidence

    @property
    def can_refuse(self) -> bool:
        return bool(self._roles or self._feelings or self._nobody or self._people or self._min_confidence)

    def accept(self, statement: Record) -> bool:
        if self._feelings and self._feelings.isdisjoint(likeliest_states(statement)):
            return False
        if (self._nobody and not statement.get("nobody")) or (self._people and not self._has_people(statement)):
            return False
        if self._min_confidence and (statement.get("confidence") or 0) < self._min_confidence:
            return False
        return all((word := statement.get(role)) and test(word) for role, test in self._roles.items())

    def may_accept(self, text: bytes) -> bool:
        """False if no statement in some JSON can pass. This is much quicker than parsing it."""
        if self._nobody and not _NOBODY.search(text):
            return False
        if self._people and not any(map(_is_person, (*texts_of("subject", text), *texts_of("object", text)))):
            return False
        if self._min_confidence and max(map(float, _CONFIDENCE.findall(text)), default=0) < self._min_confidence:
            return False
        if not all(any(map(test, texts_of(role, text))) for role, test in self._roles.items()):
            return False
        return not self._feelings or not self._feelings.isdisjoint(texts_of("state", text))

    def _has_people(self, statement: Record) -> bool:
        nouns = filter(None, (statement.get("subject"), statement.get("object")))
        return not statement.get("nobody") and any(map(_is_person, nouns))


@cache
def shipped_lexicon() -> Lexicon:
    return Knowledge().lexicon


def _any_of(tests: Sequence[Callable[[str], bool]]) -> Callable[[str], bool]:
    return cache(lambda word: any(test(word) for test in tests))


@cache
def _is_person(noun: str) -> bool:
    return shipped_lexicon().is_being(noun) and shipped_lexicon().category(noun) != "animal"


def _words(typed: str) -> list[str]:
    if not (words := split_words(typed.casefold())):
        raise InputError("a filter is empty: give it a word, or leave it out")
    return without_leading(words, DETERMINERS | VERB_MARKERS)


def _noun_test(typed: str) -> Callable[[str], bool]:
    """A general noun takes in its kinds: "people" finds a woman, and "animal" a dog."""
    lexicon = shipped_lexicon()
    *before, head = _words(typed)
    forms = {" ".join([*before, lemma]) for lemma in possible_lemmas(head, "NOUN", lexicon)}
    forms |= {lexicon.synonyms[form] for form in forms if form in lexicon.synonyms}

    def test(noun: str) -> bool:
        return not forms.isdisjoint([" ".join(split_words(noun.casefold())), *lexicon.generalisations(noun)])

    return test


def _verb_test(typed: str) -> Callable[[str], bool]:
    """A synonym will do, and a particle may be left out or added: "picked" finds "pick up"."""
    (head, *particle), verbs = _words(typed), shipped_lexicon().verbs
    heads = possible_lemmas(head, "VERB", shipped_lexicon())
    wholes = (" ".join([one, *particle]) for one in heads)
    synonyms = {other for whole in wholes if whole in verbs for other in verbs[whole].synonyms}

    def test(verb: str) -> bool:
        its_head, _, its_particle = verb.casefold().replace("_", " ").partition(" ")
        return verb in synonyms or (its_head in heads and (not particle or its_particle in ("", " ".join(particle))))

    return test
