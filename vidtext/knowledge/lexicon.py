"""The nouns and verbs that the knowledge covers, with their forms, and the one taxonomy of nouns."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.knowledge.function_words import FUNCTION_WORDS

MIN_SIMILARITY = 0.5  # the paper's threshold for verb expansion
EVERYDAY_NOUNS = 600

# Each noun has one category: one of these, or "body" or "abstract".
CONCRETE_CATEGORIES = ("person", "animal", "vehicle", "food", "place", "thing")
ACTORS = ("person", "animal", "vehicle")  # the categories that can be a subject
# The mental states split "person" further, into the paper's actor types. Their tables store each noun's type.
HUMANS = ("person", "child", "policeman")
MINDS = (*HUMANS, "animal")  # the types that have mental states
PLAIN_PEOPLE = ("person", "man", "woman", "boy", "girl", "child", "baby")  # by age and sex, not by role
GROUPS_OF_PEOPLE = ("audience", "band", "choir", "crew", "crowd", "group", "orchestra", "team")
UNGENDERED = {"man": "person", "woman": "person", "boy": "child", "girl": "child"}


class Noun(NamedTuple):
    plural: str
    category: str  # one of CONCRETE_CATEGORIES, body or abstract
    parents: Sequence[str] = ()  # the lexicon's more general nouns, nearest first
    family: int = 0  # the group of WordNet relatives whose verbs it borrows
    mass: bool = False  # takes no "a": "rice", "soccer"
    form: str = "a"  # how it is usually an object: a, the, own, bare, plural or own plural
    visible: bool = True  # the open-vocabulary detector may name it


@dataclass(frozen=True)
class Verb:
    present: str
    participle: str
    travels: bool = False  # its doer goes from place to place
    plural_share: float = 0.2  # of its subjects
    kinds: Sequence[str] = ()  # the similar verbs that are ways of doing it
    synonyms: Sequence[str] = ()  # those that usually mean the same
    _verbs: Sequence[str] = field(default=(), repr=False)
    _percents: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False, compare=False)

    @cached_property
    def similar(self) -> dict[str, float]:
        """The verb-expansion table's row: each verb, this one too, with a WUP similarity of 0.5 or more."""
        return {
            self._verbs[index]: int(self._percents[index]) / 100 for index in np.flatnonzero(self._percents).tolist()
        }


@dataclass(frozen=True)
class Lexicon:
    nouns: dict[str, Noun]
    verbs: dict[str, Verb]
    synonyms: dict[str, str]  # other words for its nouns: "motorbike" is "motorcycle"

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        stored = json.loads((folder / "lexicon.json").read_bytes())
        names = list(stored["verbs"])
        with np.load(folder / "verb-similarity.npz") as arrays:
            rows = zip(names, arrays["percents"], strict=True)
        verbs = {name: replace(Verb(*stored["verbs"][name]), _verbs=names, _percents=row) for name, row in rows}
        return cls({name: Noun(*fields) for name, fields in stored["nouns"].items()}, verbs, stored["synonyms"])

    def save(self, folder: Path) -> None:
        verbs = {
            name: [v.present, v.participle, v.travels, v.plural_share, v.kinds, v.synonyms]
            for name, v in self.verbs.items()
        }
        stored = {"nouns": self.nouns, "verbs": verbs, "synonyms": self.synonyms}
        (folder / "lexicon.json").write_text(json.dumps(stored, separators=(",", ":")))
        np.savez_compressed(folder / "verb-similarity.npz", percents=[verb._percents for verb in self.verbs.values()])

    def known_noun(self, noun: str) -> str | None:
        """The lexicon's word for a noun: itself, a synonym, or the head of a compound ("delivery truck")."""
        if noun in self.nouns:
            return noun
        words = noun.lower().split()
        for start in range(len(words)):
            tail = " ".join(words[start:])
            if (word := self.synonyms.get(tail, tail)) in self.nouns:
                return word
        return None

    def parents(self, noun: str) -> Sequence[str]:
        """The more general nouns, nearest first."""
        return self.nouns[noun].parents if noun in self.nouns else ()

    def generalisations(self, noun: str) -> list[str]:
        """The lexicon's word for a noun, then its parents, then its category. Empty for an unknown noun."""
        known = self.known_noun(noun)
        return [known, *self.parents(known), self.nouns[known].category] if known else []

    def is_kind_of(self, noun: str, general: str) -> bool:
        return noun == general or general in self.parents(noun)

    def are_related(self, first: str, second: str) -> bool:
        """Whether both could name one thing."""
        return self.is_kind_of(first, second) or self.is_kind_of(second, first)

    def everyday_kind(self, noun: str) -> str:
        """The commonest noun at or above this one, short of its category: "dog" for "corgi". Anyone is "person"."""
        entry = self.nouns.get(noun)
        if entry is None or entry.category == "person":
            return "person" if entry else noun
        kinds = (
            kind for kind in entry.parents if kind != entry.category and self.nouns[kind].category == entry.category
        )
        return min(
            [noun, *(kind for kind in kinds if self._ranks[kind] < EVERYDAY_NOUNS)],
            key=self._ranks.__getitem__,
        )

    @cached_property
    def _ranks(self) -> dict[str, int]:
        """Nouns are stored commonest first."""
        return {noun: rank for rank, noun in enumerate(self.nouns)}

    def category(self, noun: str) -> str | None:
        known = self.known_noun(noun)
        return self.nouns[known].category if known else None

    def is_being(self, noun: str) -> bool:
        """Whether it names a person, an animal or a group of people."""
        return noun in GROUPS_OF_PEOPLE or self.category(noun) in ("person", "animal")

    def is_compound(self, verb: str, noun: str) -> bool:
        """Whether the two, with no article between them, can only be one noun: "cutting board"."""
        if verb not in self.verbs or noun not in self.nouns or self.nouns[noun].mass:
            return False
        words = f"{self.verbs[verb].participle} {noun}"
        return words in self.nouns or words in self.synonyms

    def lemma(self, word: str) -> str:
        """One key for a word's regular forms, whatever its part of speech."""
        return self.verb_bases.get(word) or self.singulars.get(word, word)

    @cached_property
    def content_lemmas(self) -> Callable[[str], tuple[str, ...]]:
        """Gives the lemmas of a text's content words. The planner asks this of the same labels for clip after clip."""

        @lru_cache(50_000)
        def of(text: str) -> tuple[str, ...]:
            return tuple(self.lemma(word) for word in text.lower().split() if word not in FUNCTION_WORDS)

        return of

    def travels(self, verb: str) -> bool:
        return verb in self.verbs and self.verbs[verb].travels

    def expansion(self, verb: str) -> dict[str, float]:
        """The verb and its narrower kinds, with their similarity: "move" expands to "ride", but not the reverse."""
        entry = self.verbs.get(verb)
        return {verb: 1.0} | ({kind: min(entry.similar[kind], 0.9) for kind in entry.kinds} if entry else {})

    @cached_property
    def singulars(self) -> dict[str, str]:
        return {noun.plural: name for name, noun in self.nouns.items()}

    @cached_property
    def verb_bases(self) -> dict[str, str]:
        inflected = {form: name for name, verb in self.verbs.items() for form in (verb.present, verb.participle)}
        return inflected | {name: name for name in self.verbs}
