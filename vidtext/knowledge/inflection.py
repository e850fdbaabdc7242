"""Word forms. The lexicon stores those of its own words, so describing loads this dictionary only for others."""

import importlib
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from vidtext.knowledge.function_words import PARTICLES


class _NoSpacy:
    """An import hook that makes spaCy look absent."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name == "spacy":
            raise ModuleNotFoundError(name)


@cache
def _dictionary() -> Any:
    # lemminflect imports spaCy where it is installed, and spaCy imports torch: seconds, for a feature not used here.
    # It has no switch for this, and it crashes on the usual `sys.modules["spacy"] = None`.
    sys.meta_path.insert(0, _NoSpacy)
    try:
        return importlib.import_module("lemminflect")
    finally:
        sys.meta_path.remove(_NoSpacy)


def plural_of(noun: str, word_counts: Mapping[str, int] | None = None) -> str:
    """Of several plurals in the dictionary, the commonest in `word_counts`: "bongos", not "bongoes"."""
    *before, head = noun.split()
    forms = ["people"] if head == "person" else _dictionary().getInflection(head, "NNS") or [head]
    others = [form for form in forms[1:] if form != head]
    return " ".join([*before, max([forms[0], *others], key=lambda form: (word_counts or {}).get(form, 0))])


def conjugate(verb: str, tag: str) -> str:
    """`tag` is VBZ ("picks up") or VBG ("picking up")."""
    words = verb.split()
    head = -2 if len(words) > 1 and words[-1] in PARTICLES else -1  # "picks up", but "ice skates"
    words[head] = _dictionary().getInflection(words[head], tag)[0]
    return " ".join(words)


def base_forms(word: str, part_of_speech: str) -> tuple[str, ...]:
    """The dictionary's base forms of a NOUN or VERB, likeliest first; none if it lacks the word."""
    return _dictionary().getAllLemmas(word, part_of_speech).get(part_of_speech, ())


def guess_verb(participle: str) -> str:
    """The base form of an -ing word that the dictionary lacks."""
    return _dictionary().getAllLemmasOOV(participle, "VERB")["VERB"][0]
