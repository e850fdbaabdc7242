"""From evidence to sentences, with detectors of a user's own."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidtext
from vidtext import Evidence
from vidtext.knowledge import Knowledge

LEXICON = Knowledge().lexicon


class Gives:
    def __init__(self, *answer):
        self.answer = answer

    def detect(self, frames):
        self.seconds = [frame.seconds for frame in frames]
        yield from self.answer


@pytest.fixture(scope="module")
def alone():
    return vidtext.Describer([Gives()])


def thing(label, probability=0.9, **more):
    return Evidence(label, "object", probability, **more)


def act(label, probability=0.9, **more):
    return Evidence(label, "activity", probability, **more)


@pytest.mark.parametrize(
    ("evidence", "sentence"),
    [
        ([thing("person"), thing("motorbike"), act("move")], "A person is riding a motorbike."),
        ([thing("person"), thing("horse"), act("move")], "A person is riding a horse."),
        ([thing("woman"), thing("onion"), act("slice")], "A woman is slicing an onion."),
        ([thing("man"), thing("ball"), act("juggling")], "A man is juggling a ball."),
        ([thing("Dogs", count=2), act("run")], "Two dogs are running."),
        ([thing("woman"), thing("wug"), act("zorbing")], "A woman is zorbing a wug."),
        ([act("loading boxes onto a truck")], "A person is loading boxes onto a truck."),
        ([act("ice skating")], "A person is ice skating."),
        ([act("01_walk")], "A person is walking."),
        ([act("PlayingGuitar")], "A person is playing a guitar."),
        ([act("CPR")], "A person is doing CPR."),
        ([act("stacking boxes")], "A person is stacking boxes."),
        ([thing("people"), act("dance")], "People are dancing."),
        ([thing("scissors"), act("fall", subject="scissors")], "Scissors are falling."),
        ([thing("robot"), act("lift", subject="robot", object="box")], "A robot is lifting a box."),
        ([thing("forklift"), thing("pallet"), act("lift")], "A forklift is lifting a pallet."),
        ([act("wave2")], "A person is doing wave2."),
        ([thing("hedgehog"), thing("carrot"), act("eat")], "A hedgehog is eating a carrot."),
        ([thing("man"), thing("rice"), act("cook")], "A man is cooking rice."),
        ([thing("woman"), act("brushing hair")], "A woman is brushing her hair."),
        ([thing("smoke")], "There is smoke."),
        ([thing("forklift")], "There is a forklift."),
        ([Evidence("kitchen", "scene", 0.9)], "There is a kitchen."),
        ([act("not wearing a helmet")], "A person is not wearing a helmet."),
        ([thing("dogs", count=2), act("not_moving")], "Two dogs are not moving."),
        ([act("unconscious")], "A person is unconscious."),
        ([act("isn't moving")], "A person is not moving."),
        ([act("doesn't wear gloves")], "A person is not wearing gloves."),
        ([act("standing still")], "A person is standing still."),
        ([act("fall detected")], "A person is falling."),
        ([act("handshake")], "A person is doing a handshake."),
        ([act("karate")], "A person is doing karate."),
        ([act("jumping jacks")], "A person is doing jumping jacks."),
        ([act("walk"), act("no_fall", 0.8)], "A person is walking."),
        ([act("injured")], "A person is injured."),
        ([act("on the phone")], "A person is on the phone."),
        ([act("walk"), thing("NO-Hardhat")], "A person is walking with no hardhat in view."),
        ([act("fall", 0.55), act("dance", 0.45)], "A person is falling."),
        ([act("Other", 0.55), act("fall", 0.45)], None),
        ([act("none", 0.99)], None),
        ([thing("no helmet")], None),
    ],
)
def test_evidence_becomes_the_sentence(alone, evidence, sentence):
    assert alone.interpret(evidence).sentence == sentence


def test_tracks_say_who_follows_whom(alone):
    said = alone.interpret([thing("dog"), thing("cat"), act("follow", subject="cat", object="dog")])
    assert (said.subject, said.object) == ("cat", "dog")
    assert said.verb in ("follow", "chase")


def test_one_thing_is_not_both_subject_and_object(alone):
    said = alone.interpret([thing("fish"), act("filleting a fish")])
    assert (said.subject, said.object) == ("person", "fish")


def test_a_rare_noun_borrows_its_relatives_verbs(alone):
    assert alone.interpret([thing("person"), thing("forklift")]).verb in ("drive", "operate", "ride")


def test_no_evidence_gives_no_sentence(alone):
    assert alone.interpret([]).sentence is None
    assert alone.interpret([thing("dog", 0.001), act("fall", 0.001)]).sentence is None


def test_doubtful_evidence_gives_a_doubtful_sentence(alone):
    assert alone.interpret(iter([act("fall", 0.1)])).confidence <= 0.1 < alone.interpret([act("fall")]).confidence


def test_a_place_is_never_an_actor(alone):
    said = alone.interpret([thing("person"), Evidence("kitchen", "scene", 0.9)])
    assert (said.subject, said.object) == ("person", "kitchen")


def test_the_paper_preset_refines_a_coarse_verb():
    paper = vidtext.Describer([Gives()], preset="paper")
    said = paper.interpret([thing("person"), thing("motorbike"), act("move")])
    assert (said.subject, said.verb, said.object) == ("person", "ride", "motorbike")


def test_a_detector_gets_each_second_and_is_heard_beside_the_built_in_one(example_clip):
    forklifts = Gives(thing("forklift"))
    description = vidtext.Describer(["siglip", forklifts]).describe(example_clip)
    assert forklifts.seconds == pytest.approx(list(range(14)))
    assert "forklift" in description.sentence


class Raises:
    def detect(self, frames):
        raise RuntimeError("out of film")


class Scores:
    def __init__(self, probability):
        self.probability = probability

    def detect(self, frames):
        yield Evidence("cat", probability=self.probability)


@pytest.mark.parametrize(
    ("detector", "message"),
    [
        (Raises(), "Raises failed.*out of film"),
        (Scores(math.nan), "Scores failed.*nan"),
        (Scores(1.5), "Scores failed.*from 0 to 1"),
        (Gives("cat"), "Gives gave 'cat'"),
    ],
)
def test_a_faulty_detector_is_named(detector, message, example_clip):
    with pytest.raises(vidtext.DetectorError, match=message):
        vidtext.Describer([detector]).describe(example_clip, end_seconds=1)


known = st.one_of(
    st.builds(thing, st.sampled_from(list(LEXICON.nouns)), st.floats(0.05, 1), count=st.none() | st.integers(1, 9)),
    st.builds(act, st.sampled_from(list(LEXICON.verbs)), st.floats(0.05, 1)),
)


@given(st.lists(known, min_size=1, max_size=6))
def test_sentences_are_well_formed_and_name_only_what_was_seen(alone, evidence):
    said = alone.interpret(evidence)
    seen = {alone.planner.reader.noun(item.label) for item in evidence}
    named = {alone.planner.reader.activity(item.label).object for item in evidence}
    assert re.fullmatch(r"[A-Z][^.]* (is|are) [^.]*\w\.", said.sentence)
    assert said.subject in seen | {"person"}
    assert said.object in seen | named | {None}
    assert all(0 <= one.confidence <= 1 for one in (said, *said.alternatives))
    assert np.isclose(sum(one.probability for one in alone.planner.hypotheses(evidence)), 1)


@given(
    st.lists(
        st.builds(Evidence, st.text(min_size=1).filter(str.strip), st.sampled_from(["object", "activity", "scene"])),
        min_size=1,
        max_size=3,
    )
)
def test_any_label_can_be_worded(alone, evidence):
    assert alone.interpret(evidence).sentence.endswith(".")
