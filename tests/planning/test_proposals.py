"""The proposer alone, on labels that are given to it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidtext import Evidence
from vidtext.core.clause import MANY, SHOWN
from vidtext.knowledge.labels import LabelReader
from vidtext.planning.learnt.observation import Observation
from vidtext.planning.learnt.proposals import Proposer

NOUNS = ("man", "woman", "dog", "horse", "guitar", "onion", "car", "tree", "water")
ACTIVITIES = ("playing a guitar", "cutting an onion", "riding a horse", "running", "driving a car")


@pytest.fixture(scope="module")
def propose(describer):
    reader = LabelReader(describer.knowledge)
    proposer = Proposer(describer.knowledge, reader)

    def run(nouns, activities=(), *, nobody=False, count=None):
        evidence = [Evidence(noun, "object", 0.8, count=count) for noun in nouns]
        seen = Observation(nobody=nobody)
        seen.add_labels(evidence + [Evidence(label, "activity", 0.8) for label in activities], reader)
        return proposer.propose(seen)

    return run


def test_each_actor_is_tried_with_each_activity(propose):
    proposals = propose(["man", "woman", "guitar"], ["playing a guitar", "riding a horse"])
    tried = {(one.triple.subject, one.triple.verb, one.triple.object) for one in proposals}
    actions = [("play", "guitar"), ("ride", "horse")]
    assert tried >= {(actor, *action) for actor in ("man", "woman") for action in actions}
    assert "guitar" not in {subject for subject, _, _ in tried}


def test_a_thing_with_nothing_to_do_is_only_shown(propose):
    assert {(one.subjects[0].noun, one.action) for one in propose(["tree"], nobody=True)} == {("tree", SHOWN)}


@pytest.mark.parametrize(("count", "said"), [(2, 2), (MANY, None)])
def test_a_few_are_counted_and_many_are_not(propose, count, said):
    subjects = {one.subjects[0] for one in propose(["man"], ["playing a guitar"], count=count)}
    assert {one.count for one in subjects if one.form == "plural"} == {said}


@settings(max_examples=25)
@given(st.sets(st.sampled_from(NOUNS)), st.sets(st.sampled_from(ACTIVITIES)))
def test_with_nobody_there_something_is_proposed_and_no_being_is_in_it(propose, describer, nouns, activities):
    proposals = propose(sorted(nouns), sorted(activities), nobody=True)
    assert proposals
    for clause in proposals:
        named = filter(None, (clause.triple.subject, clause.triple.object))
        assert not any(map(describer.knowledge.lexicon.is_being, named)), clause
