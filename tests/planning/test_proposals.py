"""The proposer and its checks on participants, on observations that are given to them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidtext import Evidence
from vidtext.core.clause import EACH_OTHER, EXISTS, Action, Adjunct, Clause, Participant
from vidtext.core.evidence import OWN_LABELS
from vidtext.knowledge.counting import UNCOUNTED, CountedPicture
from vidtext.planning.findings import fitting_labels
from vidtext.planning.participants import ClauseReader

MAN, WOMAN = Participant("man", "a"), Participant("woman", "a")
TALKING = Action("talk")


@pytest.fixture(scope="module")
def observe(describer, photographs):
    """Gives an observation of real pictures, each a shot of its own, with the counts that it is told."""
    detected = [describer.detect(photographs(action)[0]) for action in ("riding_a_bike", "rowing_a_boat")]

    def run(*counts, animals=0):
        pictures = []
        for shot, (count, found) in enumerate(zip(counts, detected, strict=False)):
            people, beasts = (np.where(np.arange(size) < one, 0.95, 0.05) for size, one in ((4, count), (2, animals)))
            counted, picture = UNCOUNTED._replace(people=people, animals=beasts), found.embeddings[0]
            pictures.append(CountedPicture(picture.vector, shot, picture.encoder, counts=counted, shot=shot))
        return describer.planner.observe(detected[0], pictures)

    return run


@pytest.fixture(scope="module")
def clauses(describer):
    return ClauseReader(describer.knowledge.lexicon)


@pytest.mark.parametrize(
    ("clause", "enough", "too_few"),
    [
        (Clause((MAN,), Action("talk", "to", MAN)), [2], [1, 1]),
        (Clause((MAN,), Action("talk", "to", WOMAN)), [1, 1], [1]),
        (Clause((MAN, WOMAN), Action("hug", None, Participant("other", wording=EACH_OTHER))), [2], [1, 1]),
        (Clause((Participant("man", "group"),), TALKING), [3], [2]),
        (Clause((MAN, WOMAN), Action("talk", "to", Participant("girl"))), [3], [2]),
    ],
)
def test_a_second_person_must_be_seen(observe, clauses, clause, enough, too_few):
    assert clauses.is_in_view(clause, observe(*enough)) and not clauses.is_in_view(clause, observe(*too_few))


def test_an_animal_is_not_said_for_a_person_nor_a_person_for_an_animal(observe, clauses):
    horse, man = Clause((Participant("horse"),), TALKING), Clause((MAN,), TALKING)
    assert [clauses.is_in_view(one, observe(1)) for one in (horse, man)] == [False, True]
    assert [clauses.is_in_view(one, observe(0, animals=1)) for one in (horse, man)] == [True, False]


def test_a_subject_and_its_place_are_from_one_shot(observe, clauses):
    def on_a_lake(noun):
        return Clause((Participant(noun),), Action("sit"), (Adjunct("place", "on", Participant("lake")),))

    assert clauses.is_in_view(on_a_lake("person"), observe(1, 1))
    assert not clauses.is_in_view(on_a_lake("bike"), observe(1, 1))


@pytest.mark.parametrize(
    ("subject", "verb", "target", "is_twice"),
    [
        ("baseball player", "play", "baseball", True),
        ("car", "race", "race", True),
        ("swimmer", "swim", None, True),
        ("choir", "join", "choir", True),
        ("man", "hug", "man", False),
        ("man", "play", "baseball", False),
    ],
)
def test_a_word_is_not_said_twice(clauses, subject, verb, target, is_twice):
    clause = Clause((Participant(subject),), Action(verb, None, target and Participant(target)))
    assert clauses.says_a_word_twice(clause) == is_twice


@settings(max_examples=15)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=2), st.integers(0, 2), st.booleans())
def test_something_is_always_proposed_and_no_being_where_there_is_nobody(describer, observe, counts, animals, is_empty):
    seen = observe(*counts, animals=animals)
    seen.presence = float(not is_empty)
    proposed = [one.clause for one in describer.planner.candidates(seen).proposals]
    assert proposed
    for clause in proposed if is_empty else ():
        assert not any(describer.knowledge.lexicon.is_being(one.noun) for one in clause.participants), clause
        assert clause.action == EXISTS, "nothing moves in a photograph"


def test_only_the_best_label_of_a_kind_is_taken_and_only_if_it_fits():
    scores = {("cat", "object"): 0.9, ("lynx", "object"): 0.6, ("no hat", "object"): 0.95, ("yodel", "activity"): 0.2}
    labels = [Evidence(*label, probability, detector=OWN_LABELS) for label, probability in scores.items()]
    assert [item.label for item in fitting_labels(labels)] == ["cat"]
