"""Tells whether a statement has a subject, verb, object, feeling or tag, however the word was typed."""

import math
from collections.abc import Callable, Sequence
from functools import cache

from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import PICTURE_FIELDS, Condition, field_of
from vidtext.core.errors import InputError
from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import DETERMINERS, PREPOSITIONS, VERB_MARKERS
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.typed_words import denied, possible_lemmas, possible_states, split_words, without_leading

Typed = str | Sequence[str] | None  # any of several will do
_PLURAL_ENDINGS = {"s": "", "es": "", "ies": "y"}


class Filters:
    def __init__(
        self,
        *,
        subject: Typed = None,
        verb: Typed = None,
        object: Typed = None,
        feeling: Typed = None,
        tag: Typed = None,
        nobody: bool = False,
        people: bool = False,
        min_people: int | None = None,
        max_people: int | None = None,
        min_confidence: float | None = None,
    ) -> None:
        if people is not None and not isinstance(people, bool):  # a record's `people` is a count
            raise InputError(
                f"people is {people!r}; it must be True or False. A count goes in min_people or max_people"
            )
        if nobody and (people or min_people):
            raise InputError("nothing has both nobody and people in view; give one of the two")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise InputError(f"the least confidence is {min_confidence}; it must be from 0 to 1")
        typed = {"feeling": feeling, "subject": subject, "verb": verb, "object": object, "tag": tag}
        words = {role: [one] if isinstance(one, str) else list(one or ()) for role, one in typed.items()}
        self.words = " ".join(" or ".join(given) for given in words.values() if given)
        feelings = {state for one in words.pop("feeling") for state in possible_states(" ".join(_words(one)))}
        tags = words.pop("tag")
        self.conditions = [Condition((role,), _role_test(role, given)) for role, given in words.items() if given]
        if feelings:
            self.conditions.append(Condition(("feelings",), feelings.intersection))
        if nobody:
            self.conditions.append(Condition(("nobody",), bool))
        if people:
            self.conditions.append(Condition(("nobody", "subject", "object"), _has_people))
        if min_confidence:
            self.conditions.append(Condition(("confidence",), lambda value: (value or 0) >= min_confidence))
        if min_people or max_people is not None:
            self.conditions.append(Condition(("people",), _count_test(min_people, max_people)))
        if tags:
            self.conditions.append(Condition(("tags",), _tags_test(tags)))
        # The fields that these filters need, and that a record may lack.
        self.picture_fields = [name for one in self.conditions for name in one.fields if name in PICTURE_FIELDS]

    def accept(self, statement: Record) -> bool:
        return all(holds(*(field_of(statement, name) for name in fields)) for fields, holds in self.conditions)


@cache
def shipped_lexicon() -> Lexicon:
    return Knowledge().lexicon


def _role_test(role: str, typed: Sequence[str]) -> Callable[[str | None], bool]:
    tests = [(_verb_test if role == "verb" else _noun_test)(one) for one in typed]
    return cache(lambda word: bool(word) and any(test(word) for test in tests))


def _count_test(min_people: int | None, max_people: int | None) -> Callable[[int | None], bool]:
    least, most = min_people or 0, math.inf if max_people is None else max_people
    for name, limit in (("min-people", least), ("max-people", most)):
        if not limit >= 0:
            raise InputError(f"{name} is {limit}; it must be 0 or more")
    if least > most:
        raise InputError(f"min-people is {least}, which is more than max-people, {most}")
    return lambda count: count is not None and least <= count <= most


def _tags_test(typed: Sequence[str]) -> Callable[[Sequence[str] | None], bool]:
    tests = [_noun_test(one) for one in typed]
    as_typed = {form for one in typed for form in _singulars(_words(one))}

    @cache
    def is_wanted(tag: str) -> bool:
        if denied(tag):  # "no helmet" is no kind of helmet
            return " ".join(_words(tag)) in as_typed
        return any(test(name) for name in _names_of_tag(tag) for test in tests)

    return lambda tags: any(map(is_wanted, tags or ()))


def _names_of_tag(tag: str) -> set[str]:
    """The tag and its head noun: "game" for "video game", and "cup" for "cup of tea"."""
    if not (words := split_words(tag.casefold())):
        return set()
    lexicon, phrase = shipped_lexicon(), words[: _place_of_head(words) + 1]
    is_figurative = lexicon.is_being(phrase[-1]) and not lexicon.is_being(" ".join(phrase))  # a hot dog is no dog
    names = {" ".join(one) for one in (words, phrase, phrase if is_figurative else phrase[-1:])}
    # A user's label may be a plural.
    return names.union(*(_singulars(name.split()) for name in names if name not in lexicon.nouns))


def _place_of_head(words: Sequence[str]) -> int:
    ends = (at for at, word in enumerate(words[1:]) if word in PREPOSITIONS or word == "of")
    return next(ends, len(words) - 1)


def _singulars(words: Sequence[str]) -> set[str]:
    """Every noun that the words could be a form of, themselves included: "cup of tea" for "cups of tea"."""
    lexicon, forms = shipped_lexicon(), set[str]()
    for at in {_place_of_head(words), len(words) - 1}:
        lemmas = possible_lemmas(word := words[at], "NOUN", lexicon)
        if lemmas == {word} and word not in lexicon.nouns:  # no dictionary has every label: "zorbs"
            lemmas |= {word.removesuffix(end) + stem for end, stem in _PLURAL_ENDINGS.items() if word.endswith(end)}
        forms |= {" ".join([*words[:at], lemma, *words[at + 1 :]]) for lemma in lemmas}
    return forms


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
    lexicon, forms = shipped_lexicon(), _singulars(_words(typed))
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
