"""Grows the list of mental states from what people report and from WordNet."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import Any

from vidtext.mining.feelings.reports import Report
from vidtext.mining.wordnet import load_wordnet

# How many situations an adjective must be reported for: on people's word alone, if WordNet ties it to the
# mind, and if it is also a synonym of a state that is already accepted.
MIN_REPORTS, MIN_MENTAL_REPORTS, MIN_SYNONYM_REPORTS = 40, 12, 3
SENSES = 2  # rarer senses make a state of almost any word
MENTAL_ROOTS = (
    "feeling.n.01",
    "psychological_state.n.01",
    "cognitive_state.n.01",
    "attitude.n.01",
    "disposition.n.01",
    "resoluteness.n.01",
    "attentiveness.n.03",
    "drive.n.05",
    "fatigue.n.01",
)
# Answers that pass those tests, but judge a person or a thing, or tell of the body or of what others did.
NOT_STATES = set(
    """able accepted active admired adored alone amusing annoying aroused attractive awake aware awesome
    awful bad beautiful better bothersome broke burned busy capable certain cherished clean clever
    close clumsy cold comical competent complete connected controlled cool creative dead dependable
    desired dirty dreadful educated efficient encouraging enjoyable enlightened experienced fast fine
    fit fortunate fresh full funny giving good great hardworking healthier healthy heard horrible hot
    ignored ill important included incompetent independent informative informed injured intelligent
    involved justified knowledgeable liked lucky mean moral needed nice normal noticed ok okay
    organized painful pathetic pissed pitiful pleasant poor popular pretty productive protected
    reliable resourceful respected responsible rich satiated self sexy shameful skilled skillful smart
    social sore special spent strong stupid successful supported sure taken talented terrible thorough
    thrifty trusted ugly unbalanced understood used useful violated wanted weak well wise worn
    worshipped in none on out left less like""".split()  # noqa: SIM905
)
FILLER = re.compile(r"^(?:(?:as (?:if|though)|feels?|very|really|so|more|quite|a bit|a little|they are) )+")


def grow_vocabulary(reports: Sequence[Report]) -> list[str]:
    wordnet = load_wordnet()
    reported = Counter(word for report in reports for word in set(_first_words(report.answers)))
    adjectives = {
        word: count
        for word, count in reported.items()
        if count >= MIN_SYNONYM_REPORTS and word not in NOT_STATES and wordnet.lemmas(word, "a")
    }
    mental = {word for word in adjectives if is_mental(word)}
    states = {
        word for word, count in adjectives.items() if count >= (MIN_MENTAL_REPORTS if word in mental else MIN_REPORTS)
    }
    synonyms = {name for word in states for name in wordnet.lemmas(word, "a")[0].synset().lemma_names()}
    return sorted(states | (synonyms & mental))


class StateReader:
    """Finds the states in free answers. A noun counts as its adjective: "fear" as "fearful"."""

    def __init__(self, states: Container[str]) -> None:
        self.states = states
        self._state_of = cache(self._look_up)

    def __call__(self, answers: Iterable[str]) -> list[str]:
        return [state for word in _first_words(answers) if (state := self._state_of(word))]

    def _look_up(self, word: str) -> str | None:
        if word in self.states:
            return word
        nouns = load_wordnet().lemmas(word, "n")[:SENSES]
        related = [form.name() for noun in nouns for form in noun.derivationally_related_forms()]
        forms = [f"{word}ful", *related, *(re.sub("e?$", "ed", verb, count=1) for verb in related)]
        return next((form for form in forms if nouns and form in self.states), None)


def is_mental(word: str) -> bool:
    """Whether WordNet ties the adjective to the mind, by a link, by its definition or by its verb."""
    wordnet = load_wordnet()
    senses = [lemma.synset() for lemma in wordnet.lemmas(word, "a")[:SENSES]]
    verbs = wordnet.synsets(word, "v") if word.endswith("ed") else []
    if any(verb.lexname() == "verb.emotion" for verb in verbs):
        return True
    heads = [head for sense in senses if sense.pos() == "s" for head in sense.similar_tos()]
    linked = [noun for sense in senses + heads for noun in _linked_nouns(sense)]
    defining = re.findall(r"[a-z]+", senses[0].definition())
    return "feeling" in defining or any(
        noun in _mental_nouns()
        for noun in linked + [lemma.synset() for name in defining for lemma in wordnet.lemmas(name, "n")[:1]]
    )


def _first_words(answers: Iterable[str]) -> Iterable[str]:
    for answer in answers:
        for part in re.split(r",| and |/", answer.lower()):
            if found := re.match(r"[a-z-]+", FILLER.sub("", part.strip())):
                yield found[0]


def _linked_nouns(sense: Any) -> list[Any]:
    forms = [form.synset() for lemma in sense.lemmas() for form in lemma.derivationally_related_forms()]
    return sense.attributes() + forms


@cache
def _mental_nouns() -> set[Any]:
    roots = [load_wordnet().synset(name) for name in MENTAL_ROOTS]
    return {*roots, *(noun for root in roots for noun in root.closure(lambda synset: synset.hyponyms()))}
