"""Who is taken to do what to whom, from tracks and readings alone."""

import numpy as np
import pytest

from vidtext import Evidence
from vidtext.actors.readings import Readings
from vidtext.actors.relations import relate
from vidtext.actors.tracks import ActorTrack
from vidtext.core.clause import Clause, Hypothesis, Triple
from vidtext.knowledge import Knowledge


def walker(track_id, start, end):
    lefts = np.linspace(start, end, 5)
    edges = np.column_stack([lefts, np.full(5, 0.3), lefts + 0.1, np.full(5, 0.6)])
    return ActorTrack(track_id, Evidence("person"), np.arange(5.0), edges)


def reading(*words):
    return Hypothesis(triple := Triple(*words), 1.0, Clause.of(triple), 0.8)


@pytest.fixture(scope="module")
def doings():
    readings = Readings(Knowledge())

    def find(tracks, whole, links=(), labels=("man", "woman")):
        own = {track.id: [reading("person", "stand")] for track in tracks}
        found = relate(tracks, own, whole, links, dict(enumerate(labels, start=1)), readings)
        return {
            key: (doing.readings[0].triple.verb, doing.other, bool(doing.received_action))
            for key, doing in found.items()
        }

    return find


KICK = [reading("man", "kick", None, "person")]


@pytest.mark.parametrize(("doer", "target"), [(1, 2), (2, 1)])
def test_the_one_who_advances_is_the_doer(doings, doer, target):
    tracks = sorted([walker(doer, 0.2, 0.42), walker(target, 0.5, 0.5)], key=lambda track: track.id)
    assert doings(tracks, KICK) == {doer: ("kick", target, False), target: ("kick", None, True)}


def test_nothing_is_done_to_somebody_out_of_reach(doings):
    assert doings([walker(1, 0, 0.05), walker(2, 0.8, 0.8)], KICK) == dict.fromkeys((1, 2), ("stand", None, False))


def test_a_mutual_action_is_done_by_both(doings):
    found = doings([walker(1, 0.2, 0.42), walker(2, 0.5, 0.5)], [reading("person", "hug")])
    assert found == {1: ("hug", 2, False), 2: ("hug", 1, False)}


def test_an_action_on_a_thing_takes_in_no_second_actor(doings):
    found = doings([walker(1, 0.2, 0.42), walker(2, 0.5, 0.5)], [reading("man", "slice", None, "onion")])
    assert [other for _, other, _ in found.values()] == [None, None]


def test_the_kinds_in_a_reading_outweigh_who_advances(doings):
    tracks = [walker(1, 0.2, 0.42), walker(2, 0.5, 0.5)]
    found = doings(tracks, [reading("man", "feed", None, "dog")], labels=("dog", "man"))
    assert found[2] == ("feed", 1, False)


def test_a_trackers_word_holds_at_any_distance_and_the_other_keeps_its_own_doing(doings):
    link = Evidence("follow", "activity", 0.9, track_id=2, other_track_id=1)
    found = doings([walker(1, 0, 0.05), walker(2, 0.8, 0.8)], [], [link])
    assert found == {2: ("follow", 1, False), 1: ("stand", None, True)}
