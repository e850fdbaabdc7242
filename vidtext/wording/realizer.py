"""Words a triple: templates give the possible sentences, and the n-gram model picks the most fluent."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from vidtext.core.triple import Triple
from vidtext.knowledge import Knowledge
from vidtext.knowledge.inflection import conjugate, plural_of
from vidtext.knowledge.lexicon import Noun
from vidtext.knowledge.usage import DIRECT

NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five"}
MANY = 6  # a count from here up is said with a bare plural
VOWEL_SOUND = re.compile(
    r"(?!uni[^mnd]|u[bkrst][aeiou]|eu|ewe|onc?e\b)[aeiou8]|hour|hono|honest|heir|x\W|mp\d|suv\b|1[18](?!\d)"
)


@dataclass(frozen=True)
class Details:
    """What a sentence may say beyond its triple."""

    subject_count: int = 1
    object_count: int | None = None  # None leaves it to usage: "playing drums"
    subject_colour: str | None = None
    object_colour: str | None = None
    object_wording: str | None = None  # a user's own words for the object
    instrument: str | None = None
    place: str | None = None


NO_DETAILS = Details()


class Realizer:
    """`paper` keeps to the paper's one template: (A|The) SUBJECT (VERBs|is VERBing) [PREPOSITION] (a|the) OBJECT."""

    def __init__(self, knowledge: Knowledge, *, paper: bool = False) -> None:
        self._lexicon, self._usage, self._ngrams = knowledge.lexicon, knowledge.usage, knowledge.ngrams
        self._paper = paper

    def realize(self, triple: Triple, details: Details = NO_DETAILS) -> tuple[str, Triple]:
        """The sentence, and the triple with the preposition that the sentence uses."""
        options = dict(self._paper_sentences(triple) if self._paper else self._sentences(triple, details))
        texts = list(options)
        if len(texts) > 1:
            per_word = self._ngrams.log_probabilities(texts) / [text.count(" ") + 2 for text in texts]
            texts = [texts[per_word.argmax()]]
        return f"{texts[0][0].upper()}{texts[0][1:]}.", options[texts[0]]

    def predicate(self, verb: str, preposition: str | None, target: str | None) -> str:
        """A verb phrase with no subject: "slicing a potato"."""
        return self.realize(Triple("person", verb, preposition, target))[0].removeprefix("A person is ")[:-1]

    def noun_phrase(
        self,
        noun: str,
        form: str | None = None,
        *,
        count: int = 1,
        colour: str | None = None,
        owner: str = "their",
    ) -> str:
        entry = self._entry(noun)
        form = form or entry.form
        if count > 1 and not entry.mass:
            return _join(NUMBERS.get(count), colour, self._plural(noun))
        words = _join(colour, self._plural(noun) if form.endswith("plural") else noun)
        determiners = {
            "a": None if self._is_pair(noun) else _article(words),
            "the": "the",
            "own": owner,
            "own plural": owner,
        }
        return _join(determiners.get(form), words)

    def pronouns(self, noun: str, *, plural: bool = False) -> tuple[str, str, str]:
        """As a subject, as an object, and as an owner."""
        if not plural:
            if any(self._lexicon.is_kind_of(noun, kind) for kind in ("woman", "girl", "female")):
                return "she", "her", "her"
            if any(self._lexicon.is_kind_of(noun, kind) for kind in ("man", "boy", "male")):
                return "he", "him", "his"
            if self._entry(noun).category != "person":
                return "it", "it", "its"
        return "they", "them", "their"

    def _sentences(self, triple: Triple, details: Details) -> Iterator[tuple[str, Triple]]:
        subject, verb, preposition, target = triple
        entry = self._entry(subject)
        several = self._is_pair(subject) or (details.subject_count > 1 and not entry.mass)
        form = (
            "bare"
            if entry.mass or self._is_pair(subject)
            else "plural"
            if several
            else "the"
            if entry.form == "the"
            else "a"
        )
        opening = self.noun_phrase(subject, form, count=details.subject_count, colour=details.subject_colour)
        owner = self.pronouns(subject, plural=several)[2]
        action = _join(opening, "are" if several else "is", self._verb(verb, "VBG"))
        closing = _join(
            details.instrument and f"with {self.noun_phrase(details.instrument, owner=owner)}",
            details.place and self._setting(details.place),
        )
        if target is None or details.object_wording:
            yield _join(action, preposition, details.object_wording, closing), triple
            return
        for form in ["a"] if target == subject and not entry.mass else self._object_forms(verb, preposition, target):
            phrase = self.noun_phrase(
                target,
                "a" if form == "plural" and details.object_count == 1 else form,
                count=details.object_count or 1,
                colour=details.object_colour,
                owner=owner,
            )
            if target == subject:
                phrase = re.sub(r"^(an?|the) ", "another ", phrase)
            yield _join(action, preposition, phrase, closing), triple

    def _object_forms(self, verb: str, preposition: str | None, target: str) -> list[str]:
        key = f"{verb}|{preposition or DIRECT}|{self._lexicon.known_noun(target)}"
        return self._usage.forms.get(key, [self._entry(target).form])

    def _setting(self, place: str) -> str:
        preposition, form = self._usage.settings.get(self._lexicon.known_noun(place) or "", ("in", "a"))
        return f"{preposition} {self.noun_phrase(place, form)}"

    def _paper_sentences(self, triple: Triple) -> Iterator[tuple[str, Triple]]:
        subject, verb, _, target = triple
        subjects = [self.noun_phrase(subject, form) for form in ("a", "the")]
        present, copula = (verb, "are") if self._is_pair(subject) else (self._verb(verb, "VBZ"), "is")
        verbs = [present, f"{copula} {self._verb(verb, 'VBG')}"]
        objects = [self.noun_phrase(target, form) for form in ("a", "the")] if target else [""]
        prepositions = self._usage.preposition_shares(verb, target, self._lexicon) if target else [DIRECT]
        for words in itertools.product(subjects, verbs, prepositions, objects):
            yield _join(*words), triple._replace(preposition=words[2] or None)

    def _is_pair(self, noun: str) -> bool:
        """Whether the noun is plural as it stands: "scissors", "goggles"."""
        entry = self._entry(noun)
        return bool(re.search(r"[^siu]s$", noun)) and entry.category == "thing" and (entry.mass or entry.plural == noun)

    def _entry(self, noun: str) -> Noun:
        known = self._lexicon.known_noun(noun.partition(" of ")[0])
        return self._lexicon.nouns[known] if known else Noun("", "thing")

    def _plural(self, noun: str) -> str:
        return self._lexicon.nouns[noun].plural if noun in self._lexicon.nouns else plural_of(noun)

    def _verb(self, verb: str, tag: str) -> str:
        if entry := self._lexicon.verbs.get(verb):
            return entry.present if tag == "VBZ" else entry.participle
        return conjugate(verb, tag)


def _article(words: str) -> str:
    if re.match(r"[A-Z]{2,4}\b", words):  # spelt out: "a USB stick", "an MRI scanner"
        return "an" if words[0] in "AEFHILMNORSX" else "a"
    return "an" if VOWEL_SOUND.match(words.lower()) else "a"


def _join(*words: str | None) -> str:
    return " ".join(filter(None, words))
