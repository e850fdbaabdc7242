"""Who does what to whom: the data that passes between mining, planning, wording and the mental states."""

from collections.abc import Mapping
from typing import NamedTuple

NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five"}
MANY = 6  # a count from here up is said with a bare plural


Phrase = tuple[str, str | None, str | None]  # a verb, its preposition and its object


class Triple(NamedTuple):
    """Lemmas. A verb may have a particle ("pick up") and a noun several words ("jump rope")."""

    subject: str
    verb: str
    preposition: str | None = None
    object: str | None = None


class Participant(NamedTuple):
    """A noun as it is to be said."""

    noun: str
    form: str | None = None  # a, another, the, own, bare, plural, own plural or group. None leaves it to usage
    count: int | None = None  # type: ignore[assignment]  # 1 keeps usage from choosing a plural
    attribute: str | None = None  # a colour, a size, or a noun that tells its kind
    wording: str | None = None  # words to say as they are, such as a user's own


class Action(NamedTuple):
    verb: str
    preposition: str | None = None
    object: Participant | None = None
    second_verb: str | None = None  # "singing and dancing"
    passive: str | None = None  # the past participle, if the action is done to the subject


SHOWN = Action("show", passive="shown")  # true of whatever is in view
IN_VIEW = "in view"


class Adjunct(NamedTuple):
    role: str  # place, instrument, topic, medium, complement or IN_VIEW
    preposition: str
    participant: Participant


class Clause(NamedTuple):
    """All that one sentence says."""

    subjects: tuple[Participant, ...]
    action: Action
    adjuncts: tuple[Adjunct, ...] = ()

    @classmethod
    def of(cls, triple: Triple) -> "Clause":
        subject, verb, preposition, target = triple
        return cls((Participant(subject),), Action(verb, preposition, Participant(target) if target else None))

    @property
    def triple(self) -> Triple:
        """Of two subjects, it has the first."""
        verb, preposition, target, *_ = self.action
        return Triple(self.subjects[0].noun, verb, preposition, target and target.noun)


class Hypothesis(NamedTuple):
    """One reading of a clip. A clip's hypotheses sum to 1."""

    triple: Triple
    probability: float
    # Only the learnt planner gives these.
    clause: Clause | None = None
    confidence: float | None = None
    nobody: bool = False
    caption_shares: Mapping[str, float] = {}  # by word: how many of the similar clips' captions use it
    in_motion: float = 0.0  # the probability that its verb was seen in motion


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
    followed_by: tuple[str, ...] = ()  # whole sentences of detail
    beside: "Sentence | None" = None  # another actor's clause

    def words(self) -> str:
        """With no capital and no full stop."""
        complement = [self.preposition, self.object and self.object.text]
        middle = [*complement, self.particle] if self.particle_last else [self.particle, *complement]
        second = self.beside and f"and {self.beside.words()}"
        return " ".join(filter(None, [self.subject.text, self.verb, *middle, *self.adverbials, second]))

    def __str__(self) -> str:
        words = self.words()
        return " ".join([f"{words[0].upper()}{words[1:]}.", *self.followed_by])
