import json

import pytest
from videos import H264, ffmpeg

FEAR = {"afraid", "fearful", "frightened", "scared", "terrified"}


def test_each_visit_is_one_actor(describer, shared_data):
    actors = describer.describe(shared_data / "fixed-camera" / "visits.mp4", actors=True).actors
    times = [seconds for actor in actors for seconds in (actor.start_seconds, actor.end_seconds)]
    assert times == pytest.approx([6, 20, 23, 45, 50, 70], abs=2)
    for actor in actors:
        edges = [seconds for event in actor.events for seconds in (event.start_seconds, event.end_seconds)]
        assert edges and [actor.start_seconds, *edges, actor.end_seconds] == sorted(
            [*edges, actor.start_seconds, actor.end_seconds]
        )


def test_the_one_who_kicks_is_told_from_the_other(describer, shared_data, tmp_path):
    clip = shared_data / "actions" / "interactions" / "kick" / "take01_1.mp4"
    ffmpeg(f"-i {{}} -vf hflip {H264} {{}}", clip, mirrored := tmp_path / "mirrored.mp4")
    for path, side in ((clip, 1), (mirrored, 0)):
        actors = sorted(describer.describe(path, actors=True).actors, key=lambda actor: actor.boxes[0].box.left)
        assert len(actors) == 2
        (kicks,), (suffers,) = actors[side].events, actors[1 - side].events
        assert (kicks.verb, kicks.other_id, suffers.verb) == ("kick", actors[1 - side].id, "be kicked")


def test_a_chase_in_a_wide_shot(cli, shared_data):
    record = json.loads(cli("describe", "--actors", "--json", shared_data / "chase" / "videos" / "chase04.mov").stdout)
    chased, chaser = record["actors"]
    assert [(event["verb"], event["other_id"]) for event in chaser["events"]] == [("chase", chased["id"])]
    assert record["verb"] == "chase"
    first = [next(iter(actor["events"][0]["mental_states"]["subject"])) for actor in (chased, chaser)]
    assert first[0] in FEAR and first[1] not in FEAR


def test_scenery_has_no_actors(describer, shared_data):
    said = describer.describe_many(sorted((shared_data / "nobody").iterdir()), actors=True)
    assert [(one.actors, one.nobody) for one in said] == [([], True)] * 3


def test_an_animal_in_text_with_its_reasons_and_the_warning(cli, example_clip):
    lines = cli("describe", "--actors", "--timeline", "--explain", example_clip).stdout.splitlines()
    assert any(line.startswith("actor 1, ") for line in lines)
    assert "viewer would guess" in "".join(lines)


def test_identities_start_again_in_each_video(describer, example_clip):
    first, second = describer.describe_many([example_clip] * 2, end_seconds=3, actors=True)
    assert first.actors == second.actors
    assert [actor.id for actor in first.actors] == [1]
