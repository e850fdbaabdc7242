from dataclasses import replace

import pytest

from vidtext import Event
from vidtext.core.clause import EXISTS, Action, Adjunct, Clause, Participant
from vidtext.knowledge import Knowledge
from vidtext.wording.realizer import Realizer
from vidtext.wording.story import tell

REALIZER = Realizer(Knowledge())


def event(subject, verb, preposition=None, target=None, *, object_count=None, place=None):
    action = Action(verb, preposition, target and Participant(target, count=object_count))
    adjuncts = (Adjunct("place", "in", Participant(place, "a")),) if place else ()
    sentence = REALIZER.realize(Clause((Participant(subject),), action, adjuncts))
    return Event(sentence=str(sentence), structure=sentence, start_seconds=0, end_seconds=1)


ONION = event("woman", "slice", None, "onion", object_count=1)
DOGS = event("man", "feed", None, "dog", object_count=2)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (ONION, event("woman", "fry", None, "onion", object_count=1), "she is frying it"),
        (ONION, event("woman", "pick up", None, "onion", object_count=1), "she is picking it up"),
        (ONION, event("woman", "look", "at", "onion", object_count=1), "she is looking at it"),
        (ONION, event("woman", "fry", None, "onion", object_count=3), "she is frying three onions"),
        (ONION, event("woman", "wash", None, "pan", object_count=1), "she is washing a pan"),
        (ONION, event("dog", "eat", None, "onion", object_count=1), "a dog is eating an onion"),
        (DOGS, event("man", "walk", None, "dog", object_count=2, place="park"), "he is walking them in a park"),
        (event("woman", "wash", None, "hair"), event("woman", "brush", None, "hair"), "she is brushing it"),
        (event("person", "run"), event("person", "sit"), "the person is sitting"),
        (event("man", "hug", None, "man"), event("man", "push", None, "man"), "he is pushing another man"),
        (ONION, Event(sentence="A dog is barking.", start_seconds=0, end_seconds=1), "a dog is barking"),
    ],
)
def test_the_story_refers_back(first, second, expected):
    blank = Event(start_seconds=0, end_seconds=1)
    assert [text for _, text in tell([first, blank, second], REALIZER.nouns)] == [first.sentence, f"Then {expected}."]


@pytest.mark.parametrize("change", [{"follows_cut": True}, {"people": 2}, {"start_seconds": 5}])
def test_a_woman_who_may_be_another_gets_no_pronoun(change):
    frying = replace(event("woman", "fry", None, "onion", object_count=1), **change)
    assert [text for _, text in tell([ONION, frying], REALIZER.nouns)][1] == "Then a woman is frying an onion."


def test_scenery_gets_no_pronoun():
    sentence = REALIZER.realize(Clause((Participant("lake"),), EXISTS))
    lake = Event(sentence=str(sentence), structure=sentence, start_seconds=0, end_seconds=0)
    assert [text for _, text in tell([lake, lake], REALIZER.nouns)] == ["There is a lake.", "Then there is a lake."]
