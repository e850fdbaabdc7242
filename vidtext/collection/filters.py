"""Tells whether a statement has a subject, verb, object or feeling, however the word was typed."""

from collections.abc import Callable, Sequence
from functools import cache

from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import Condition, field_of
from vidtext.core.errors import InputError
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import DETERMINERS, VERB_MARKERS
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.typed_words import possible_lemmas, possible_states, split_words, without_leading

Typed = str | Sequence[str] | None  # any of several will do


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
        feelings = {state for one in words.pop("feeling") for state in possible_states(" ".join(_words(one)))}
        self.conditions = [Condition((role,), _role_test(role, given)) for role, given in words.items() if given]
        if feelings:
            self.conditions.append(Condition(("feelings",), feelings.intersection))
        if nobody:
            self.conditions.append(Condition(("nobody",), bool))
        if people:
            self.conditions.append(Condition(("nobody", "subject", "object"), _has_people))
        if min_confidence:
            self.conditions.append(Condition(("confidence",), lambda value: (value or 0) >= min_confidence))

    def accept(self, statement: Record) -> bool:
        return all(holds(*(field_of(statement, name) for name in fields)) for fields, holds in self.conditions)


@cache
def shipped_lexicon() -> Lexicon:
    return Knowledge().lexicon


def _role_test(role: str, typed: Sequence[str]) -> Callable[[str | None], bool]:
    tests = [(_verb_test if role == "verb" else _noun_test)(one) for one in typed]
    return cache(lambda word: bool(word) and any(test(word) for test in tests))


@cache
def _has_people(nobody: bool | None, *nouns: str | None) -> bool:
    lexicon = shipped_lexicon()
    return not nobody and any(noun and lexicon.is_being(noun) and lexicon.category(noun) != "animal" for noun in nouns)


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
