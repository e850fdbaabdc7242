"""Who does what to whom: the data that passes between mining, planning, wording and the mental states."""

from typing import NamedTuple

NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five"}
MANY = 6  # a count from here up is said with a bare plural


class Triple(NamedTuple):
    """Lemmas. A verb may have a particle ("pick up") and a noun several words ("jump rope")."""

    subject: str
    verb: str
    preposition: str | None = None
    object: str | None = None


class Hypothesis(NamedTuple):
    """One reading of a clip. A clip's hypotheses sum to 1."""

    triple: Triple
    probability: float


class Details(NamedTuple):
    """What a sentence may say beyond its triple."""

    subject_count: int = 1
    object_count: int | None = None  # None leaves it to usage: "playing drums"
    subject_colour: str | None = None
    object_colour: str | None = None
    object_wording: str | None = None  # a user's own words for the object
    instrument: str | None = None
    place: str | None = None


class NounPhrase(NamedTuple):
    text: str
    noun: str | None = None  # its lemma, if a pronoun could stand for it
    plural: bool = False


class Sentence(NamedTuple):
    """A worded clause, still in its parts."""

    subject: NounPhrase
    verb: str  # with its auxiliary: "is picking"
    particle: str | None = None
    preposition: str | None = None
    object: NounPhrase | None = None
    adverbials: tuple[str, ...] = ()  # "with a knife", "in a kitchen"
    particle_last: bool = False  # as after a pronoun: "picking it up"

    def words(self) -> str:
        """With no capital and no full stop."""
        complement = [self.preposition, self.object and self.object.text]
        middle = [*complement, self.particle] if self.particle_last else [self.particle, *complement]
        return " ".join(filter(None, [self.subject.text, self.verb, *middle, *self.adverbials]))

    def __str__(self) -> str:
        words = self.words()
        return f"{words[0].upper()}{words[1:]}."
