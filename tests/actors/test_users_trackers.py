import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidtext
from vidtext import Evidence
from vidtext.actors.roster import Entry
from vidtext.actors.tracks import tracks_in

LEFT, RIGHT = (0.1, 0.2, 0.3, 0.9), (0.6, 0.2, 0.8, 0.9)
FRAMES = [np.tile(np.linspace(60, 255, 64, dtype=np.uint8)[:, None, None], (1, 96, 3))] * 6


class Tracker:
    def __init__(self, *activities, labels=("man", "woman")):
        self.activities, self.labels = activities, labels

    def detect(self, frames):
        for frame in frames:
            for label, box, key in zip(self.labels, (LEFT, RIGHT), (np.int64(7), "b"), strict=True):
                yield Evidence(label, seconds=frame.seconds, box=box, track_id=key)
        yield from self.activities


def described(*activities, actors=True, **options):
    return vidtext.Describer([Tracker(*activities, **options)]).describe(FRAMES, actors=actors)


def does(label, track_id, other=None):
    return Evidence(label, "activity", track_id=track_id, other_track_id=other)


@pytest.mark.parametrize("actors", [False, True])
def test_two_actors_who_do_different_things_get_two_clauses(actors):
    said = described(does("cook", 7), does("read", "b"), actors=actors)
    assert said.sentence == "A man is cooking and a woman is reading."
    assert {reason["who"] for reason in said.state_reasons} == {"man", "woman"}
    assert sum(said.mental_states["all"].values()) == pytest.approx(1, abs=0.01)
    assert ("actors" in said.to_dict()) == actors


def test_subjects_are_enough_for_two_clauses_beside_the_default_detectors(describer, example_clip):
    own = [Evidence("cook", "activity", subject="man"), Evidence("read", "activity", subject="woman")]
    seen = describer.detect(example_clip)
    said = describer.interpret([*seen, Evidence("man"), Evidence("woman"), *own], seen.embeddings)
    assert said.sentence.startswith("A man is cooking") and " and a woman is reading" in said.sentence


@pytest.mark.parametrize("who", [({"subject": "man"}, {"subject": "woman"}), ({"track_id": 7}, {"track_id": "b"})])
def test_two_actors_activities_that_sum_to_one_are_no_rivals(who):
    cooks, reads = (Evidence(verb, "activity", 0.5, **one) for verb, one in zip(("cook", "read"), who, strict=True))
    for actors in (False, True):
        assert described(cooks, reads, actors=actors).sentence == "A man is cooking and a woman is reading."


def test_two_of_a_kind_are_told_apart_by_their_tracks():
    said = described(does("sing", 7), does("dance", "b"), labels=("man", "man"))
    assert said.sentence == "A man is singing and another man is dancing."


def test_two_who_do_the_same_get_one_clause():
    assert " and a " not in described(does("dance", 7), does("dancing", "b"), actors=False).sentence


def test_a_users_tracks_become_the_actors():
    record = json.loads(json.dumps(described(does("cook", 7), does("read", "b")).to_dict()))
    man, woman = record["actors"]
    assert [(one["id"], one["label"]) for one in (man, woman)] == [(7, "man"), ("b", "woman")]
    assert (man["start_seconds"], man["end_seconds"]) == (0, 6)
    assert {tuple(one["box"]) for one in woman["boxes"]} == {RIGHT}
    assert [event["sentence"] for event in woman["events"]] == ["A woman is reading."]


def test_who_does_it_to_whom_gives_each_their_own_feelings():
    said = described(does("threaten", "b", 7))
    (suffers,), (threatens,) = (actor.events for actor in said.actors)
    assert said.sentence == threatens.sentence == "A woman is threatening a man."
    assert (threatens.other_id, suffers.other_id, suffers.verb) == (7, None, "be threatened")
    assert suffers.sentence == "A man is being threatened by a woman."
    assert suffers.mental_states["subject"] == threatens.mental_states["object"] != threatens.mental_states["subject"]


def test_no_doing_is_made_up_for_a_track_with_no_activity():
    assert [actor.events for actor in described().actors] == [[], []]


@pytest.mark.parametrize("ids", [{"track_id": 1.5}, {"other_track_id": 2}, {"track_id": 2, "other_track_id": 2}])
def test_unsound_ids_are_refused(ids):
    with pytest.raises(ValueError, match="track_id"):
        Evidence("man", **ids)


@given(st.lists(st.sampled_from([0.1, 0.101, 0.104, 0.108, 0.3]), min_size=1, max_size=30))
def test_the_kept_boxes_stand_for_all_of_them(lefts):
    evidence = [Evidence("man", seconds=at, box=(left, 0, 1, 1), track_id=1) for at, left in enumerate(lefts)]
    (entry := Entry(1, "man")).add_boxes(tracks_in(evidence, 0)[1])
    kept = np.interp(range(len(lefts)), [one.seconds for one in entry.boxes], [one.box.left for one in entry.boxes])
    assert kept == pytest.approx(lefts, abs=0.011)
