"""Who does what to whom: the data that passes between mining, planning, wording and the mental states."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vidtext.core.evidence import Evidence

NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five"}
MANY = 6  # a count from here up is said with a bare plural
GROUP_SIZE = 3  # the fewest that are a group
EACH_OTHER = "each other"


Phrase = tuple[str, str | None, str | None]  # a verb, its preposition and its object
WordKey = tuple[str, bool]  # a lemma, and whether it is a verb: a fish is not fishing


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

    @property
    def least_count(self) -> int:
        return GROUP_SIZE if self.form == "group" else self.count or (2 if self.form in ("plural", "own plural") else 1)

    @property
    def is_mutual(self) -> bool:
        return self.wording == EACH_OTHER


class Action(NamedTuple):
    verb: str
    preposition: str | None = None
    object: Participant | None = None
    second_verb: str | None = None  # "singing and dancing"
    passive: str | None = None  # the past participle, if the action is done to the subject


EXISTS = Action("be")  # "there is a lake": true of whatever is in view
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
    def participants(self) -> list[Participant]:
        return [*self.subjects, *filter(None, [self.action.object]), *(one.participant for one in self.adjuncts)]

    @property
    def triple(self) -> Triple:
        """Of two subjects, it has the first."""
        verb, preposition, target, *_ = self.action
        return Triple(self.subjects[0].noun, verb, preposition, target and target.noun)


class Proposal(NamedTuple):
    """A clause that may be said, and where its parts came from."""

    clause: Clause
    action_row: int = -1  # in the clause table
    adjunct_row: int = -1
    activity: Evidence | None = None  # the finding that it says
    text_probabilities: tuple[tuple[str, float], ...] = ()  # by role, for the words that only text suggests

    def from_text(self, role: str, probability: float) -> "Proposal":
        return self._replace(text_probabilities=(*self.text_probabilities, (role, probability)))


class WordBelief(NamedTuple):
    """A word's probability in a clip, and the two scores behind it that are no detector's label."""

    probability: float
    in_similar_captions: float
    from_word_model: float


class Grounds(NamedTuple):
    """What all the hypotheses of one part of a video were scored from. It is empty where there are no pictures."""

    labels: Sequence[Evidence] = ()  # those of the open-vocabulary detectors
    beliefs: Mapping[WordKey, WordBelief] = {}
    counted: Mapping[str, Sequence[float]] = {}  # for "person" and "animal": the probability of at least 1, 2, ...
    presence: float = 1.0  # the probability that a person or an animal is in view
    has_traffic: bool = False  # nobody is in view, but a vehicle is, and something moves
    tags: Mapping[str, float] = {}


class Hypothesis(NamedTuple):
    """One reading of a clip. A clip's hypotheses sum to 1."""

    triple: Triple
    probability: float
    # The paper's planner gives none of these.
    clause: Clause | None = None
    confidence: float | None = None  # the probability that it is true
    nobody: bool = False
    in_motion: float = 0.0  # the probability that its verb was seen in motion
    text_probabilities: tuple[tuple[str, float], ...] = ()  # by role, for the words that text chose
    grounds: Grounds = Grounds()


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
    is_existential: bool = False  # "there is a lake"

    def words(self) -> str:
        """With no capital and no full stop."""
        complement = [self.preposition, self.object and self.object.text]
        middle = [*complement, self.particle] if self.particle_last else [self.particle, *complement]
        second = self.beside and f"and {self.beside.words()}"
        opening = ["there", self.verb, self.subject.text] if self.is_existential else [self.subject.text, self.verb]
        return " ".join(filter(None, [*opening, *middle, *self.adverbials, second]))

    def __str__(self) -> str:
        words = self.words()
        return " ".join([f"{words[0].upper()}{words[1:]}.", *self.followed_by])
