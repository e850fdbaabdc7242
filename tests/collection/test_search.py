import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from annotation_files import remove_tags_and_people, said, write_annotations

from vidtext import Description, Embedding, InputError, Sampling, annotate
from vidtext.collection.search.searcher import Searcher
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.moments import store_path
from vidtext.feelings import likeliest
from vidtext.models.siglip import Encoder
from vidtext.video import read_frames

BIRD = "a white cockatoo"
SQL = "x'); DROP TABLE statements; --%"


@pytest.fixture(scope="module")
def clips(example_clip):
    """The words are made up. The embeddings are of a real bird, and of plain grass-green."""
    frame = next(read_frames(example_clip, Sampling(short_side_pixels=224)))
    bird, green = Encoder().embed_images([frame.image, np.full((224, 224, 3), (0, 160, 0), np.uint8)])

    def seen(length_seconds, *, bird_at=()):
        vectors = {seconds: bird if seconds in bird_at else green for seconds in range(0, length_seconds, 5)}
        embeddings = [Embedding(vector, seconds, Encoder.name) for seconds, vector in vectors.items()]
        return {"embeddings": embeddings, "duration_seconds": length_seconds}

    events = [
        said(
            "A woman is picking up a knife.", "woman", "pick up", "knife", span=(0, 20), people=1, tags={"kitchen": 0.8}
        ),
        said("A parrot is looking.", "parrot", "look", span=(20, 40), feels="worried", people=0, tags={"cage": 0.7}),
    ]
    return [
        said("A dog is chasing a ball.", "dog", "chase", "ball", path="dog\udce9\x1b[2J.mp4", **seen(10)),
        said(
            "A man is riding a horse.",
            "man",
            "ride",
            "horse",
            path="man.mp4",
            feels="happy",
            confidence=0.8,
            people=4,
            tags={"horse": 0.9, SQL: 0.6},
            **seen(10),
        ),
        said("A bird is sitting.", "bird", "sit", path="short.mp4", **seen(15, bird_at=[5, 10])),
        said(
            "A Café Robot is idling.",
            "Café Robot",
            "idle",
            path="long.mp4",
            nobody=True,
            **seen(600, bird_at=[100, 105, 400]),
        ),
        said(
            "A parrot is looking.",
            "parrot",
            "look",
            path="story.mp4",
            timeline=events,
            **seen(40, bird_at=[20, 25, 30]),
        ),
        Description(path="blank.mp4", duration_seconds=1),
        Description(path="broken.mp4", error="not a video"),
    ]


@pytest.fixture(scope="module")
def searcher(clips, tmp_path_factory):
    return Searcher(write_annotations(tmp_path_factory.mktemp("search") / "out.jsonl", clips))


def test_a_hit_spans_the_moments_that_match(searcher, caplog):
    hits = searcher.search(BIRD)
    assert {(hit.path, hit.start_seconds, hit.end_seconds, hit.described and hit.sentence) for hit in hits[:4]} == {
        ("short.mp4", 2.5, 15, "A bird is sitting."),
        ("story.mp4", 20, 32.5, "A parrot is looking."),
        ("long.mp4", 97.5, 107.5, False),
        ("long.mp4", 397.5, 402.5, False),
    }
    assert [hit.good_match for hit in hits] == [hit.score >= 0.5 for hit in hits] == [True] * 4 + [False] * 6
    assert hits[0].file == str(searcher.annotations.parent / "clips" / hits[0].path)
    assert not caplog.text  # blank and failed clips are not missing anything


@pytest.mark.parametrize(
    ("filters", "subjects"),
    [
        ({"subject": " The DOGS "}, {"dog"}),
        ({"subject": "men"}, {"man"}),
        ({"subject": "people"}, {"man", "woman"}),
        ({"subject": "animals"}, {"dog", "bird", "parrot"}),
        ({"subject": "café robots"}, {"Café Robot"}),
        ({"verb": "Rode"}, {"man"}),
        ({"verb": "is chasing"}, {"dog"}),
        ({"verb": "picked"}, {"woman"}),
        ({"verb": "picks out"}, set()),
        ({"verb": ["rode", "chases"]}, {"man", "dog"}),
        ({"subject": ["dog", "man"], "verb": "ride"}, {"man"}),
        ({"verb": "tailing"}, {"dog"}),  # a synonym
        ({"people": True}, {"man", "woman"}),
        ({"nobody": True}, {"Café Robot"}),
        ({"min_confidence": 0.8}, {"man"}),
        ({"object": "knives"}, {"woman"}),
        ({"object": "dog"}, set()),
        ({"feeling": "HAPPY"}, {"man"}),
        ({"feeling": "worry"}, {"parrot"}),
        ({"feeling": "bored"}, set()),  # everyone's fourth state
        ({"subject": "woman", "verb": "look"}, set()),  # in one video, but not in one event
        ({"tag": "The KITCHENS"}, {"woman"}),
        ({"tag": ["animals", "cage"]}, {"man", "parrot"}),
        ({"tag": SQL}, {"man"}),
        ({"tag": "%"}, set()),
        ({"tag": "cage", "min_people": 1}, set()),
        ({"min_people": 1}, {"man", "woman"}),
        ({"min_people": 1, "max_people": 3}, {"woman"}),
        ({"max_people": 0}, {"parrot"}),  # and not those that were never counted
    ],
)
def test_filters_take_words_as_people_type_them(searcher, filters, subjects):
    assert {hit.subject for hit in searcher.search(BIRD, **filters)} == subjects


def test_filters_can_stand_for_the_query_but_something_must(searcher):
    assert searcher.search("", subject="parrot")[0].path == "story.mp4"
    for query, options in [
        (" ", {}),
        (BIRD, {"verb": " "}),
        (BIRD, {"limit": 0}),
        (BIRD, {"nobody": True, "people": True}),
    ]:
        with pytest.raises(InputError):
            searcher.search(query, **options)


def test_the_command_says_when_nothing_matches_well(cli, searcher):
    weak = cli("search", "a train crossing a bridge", searcher.annotations, "--subject", "dog")
    assert weak.returncode == 0 and "nothing matches well" in weak.stderr
    assert weak.stdout.endswith(
        "dog\\udce9\\x1b[2J.mp4  0:00-0:10  A dog is chasing a ball.  (weak match)  (file is missing)\n"
    )
    none = cli("search", BIRD, searcher.annotations, "--verb", "ski")
    assert none.stdout == "" and "nothing matches --verb ski" in none.stderr


def test_the_command_filters_by_tags_and_people_and_gives_both(cli, searcher):
    found = cli("search", "", searcher.annotations, "--tag", "cages", "--max-people", 0, "--json")
    hits = [json.loads(line) for line in found.stdout.splitlines()]
    assert {(hit["subject"], hit["people"], *hit["tags"].items()) for hit in hits} == {("parrot", 0, ("cage", 0.7))}
    assert "the filter on people leaves out 3 of 7 clips: the detectors that were used did not count" in found.stderr
    none = cli("search", BIRD, searcher.annotations, "--tag", "horse", "--max-people", 0)
    assert none.stdout == "" and "nothing matches --tag horse --max-people 0" in none.stderr


def test_each_scene_is_filtered_by_its_own_tags_and_people(clips, tmp_path):
    scenes = [
        said("There is a lawn.", "lawn", "be", span=(0, 300), people=0, tags={"lawn": 0.9}),
        said("A man is walking.", "man", "walk", span=(300, 600), people=2, tags={"park": 0.8}),
    ]
    searcher = Searcher(write_annotations(tmp_path / "out.jsonl", [replace(clips[3], scenes=scenes)]))
    for filters, start_seconds, people in [({"tag": "park"}, 397.5, 2), ({"max_people": 0}, 97.5, 0)]:
        (hit,) = searcher.search(BIRD, limit=1, **filters)
        assert (hit.start_seconds, hit.people) == (start_seconds, people)


def test_clips_from_before_tags_are_named_with_the_command_that_adds_them(clips, tmp_path, caplog):
    output = remove_tags_and_people(write_annotations(tmp_path / "out.jsonl", [clips[1], *clips[4:]]), "story.mp4")
    searcher = Searcher(output)
    assert {hit.path for hit in searcher.search(BIRD, tag=["horse", "cage"])} == {"man.mp4"}
    assert "leaves out 1 of 4 clips: story.mp4 was annotated before" in caplog.text
    remove_tags_and_people(output, "man.mp4")  # only the blank and the failed clip are still of this release
    with pytest.raises(InputError, match=r"by tags, which no clip has.*vidtext annotate .*--redo"):
        searcher.search(BIRD, tag="horse")


def test_the_annotation_file_decides_what_can_be_found(clips, tmp_path):
    output = write_annotations(tmp_path / "out.jsonl", clips)
    records = [json.loads(line) for line in output.read_text().splitlines()[1:]]
    kept = [json.dumps(r, ensure_ascii=False, sort_keys=True, separators=(",", ":")) for r in records]
    del kept[1]
    output.write_text("\r\n\r\n".join(kept) + '\r\n{"schema": 1, "path": "short.mp4", "dur', encoding="utf-8-sig")
    assert {hit.path for hit in Searcher(output).search(BIRD, limit=99)} == {
        "man.mp4",
        "long.mp4",
        "story.mp4",
    }


def test_unusable_embeddings_say_how_to_rebuild_them(clips, tmp_path, caplog):
    other = replace(clips[1], embeddings=[Embedding(np.ones(512), 0, "acme/clip")])
    for description, cause in [
        (other, "another encoder, acme/clip"),
        (replace(other, embeddings=[]), "no embeddings"),
    ]:
        output = write_annotations(tmp_path / "out.jsonl", [description])
        with pytest.raises(InputError, match=rf"{cause}.*vidtext annotate .*clips -o new\.jsonl"):
            Searcher(output).search(BIRD)
    hits = Searcher(write_annotations(output, [other, clips[2]])).search(BIRD)
    assert [hit.path for hit in hits] == ["short.mp4"]
    assert "1 of 2 clips are left out" in caplog.text and "vidtext annotate" in caplog.text


def test_copies_come_in_order_and_are_read_only_as_far_as_needed(clips, tmp_path, monkeypatch):
    copies = [replace(clip, path=f"{number}/{clip.path}") for number in range(20) for clip in clips[1:5]]
    searcher = Searcher(write_annotations(tmp_path / "out.jsonl", copies))
    every = searcher.search(BIRD, limit=10**6)
    assert [hit.score for hit in every] == sorted((hit.score for hit in every), reverse=True)
    assert set(Counter((hit.path.partition("/")[2], hit.start_seconds) for hit in every).values()) == {20}
    read, record = [], RecordIndex.record
    monkeypatch.setattr(RecordIndex, "record", lambda index, path: read.append(path) or record(index, path))
    assert searcher.search(BIRD, limit=2) == every[:2] and len(read) < 6


def test_any_limit_will_do(searcher):
    assert searcher.search(BIRD, limit=10**30) == searcher.search(BIRD, limit=999)


@pytest.mark.parametrize(
    ("column", "spoil"),
    [
        ("vectors", lambda blob: blob[:100] + b"\xff" * 8 + blob[108:]),  # not a number
        ("vectors", lambda blob: b"\x00\x7b" + blob[2:]),  # a huge one
        ("vectors", lambda blob: blob[:-1024] + bytes(1024)),
        ("vectors", lambda blob: blob[:-3]),
        ("times", lambda blob: b"\xff" * len(blob)),
        ("times", lambda blob: b""),
    ],
)
def test_a_damaged_vector_costs_only_its_clip(clips, searcher, tmp_path, caplog, column, spoil):
    output = write_annotations(tmp_path / "out.jsonl", clips)
    with closing(sqlite3.connect(store_path(output))) as database, database:
        database.create_function("spoil", 1, spoil)
        database.execute(f"UPDATE clips SET {column} = spoil({column}) WHERE key = ?", [b"short.mp4"])
    others = [(hit.path, hit.score) for hit in searcher.search(BIRD, limit=99) if hit.path != "short.mp4"]
    assert sorted((hit.path, hit.score) for hit in Searcher(output).search(BIRD, limit=99)) == sorted(others)
    assert "such as short.mp4, are damaged. To rebuild them, run `vidtext annotate" in caplog.text


def test_annotate_mends_a_damaged_vector_and_a_renamed_clip_is_one_hit(example_clip, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    shutil.copy(example_clip, folder / "a.mp4")
    searcher = Searcher(output := tmp_path / "out.jsonl")
    list(annotate(folder, output, end_seconds=1))
    with closing(sqlite3.connect(store_path(output))) as database, database:
        database.execute("UPDATE clips SET vectors = zeroblob(length(vectors))")
    with pytest.raises(InputError, match="damaged"):
        searcher.search(BIRD)
    assert [clip.path for clip in annotate(folder, output, end_seconds=1)] == ["a.mp4"]

    (folder / "a.mp4").rename(folder / "b.mp4")
    list(annotate(folder, output, end_seconds=1))
    assert [(hit.path, hit.missing) for hit in searcher.search(BIRD)] == [("b.mp4", False)]
    (folder / "b.mp4").unlink()
    assert [hit.missing for hit in searcher.search(BIRD)] == [True]


def test_annotate_then_search_with_the_video_gone_and_rebuild(cli, example_clip, tmp_path):
    (tmp_path / "clips").mkdir()
    clip, output = tmp_path / "clips" / "bird.mp4", tmp_path / "out.jsonl"
    clip.write_bytes(example_clip.read_bytes())
    command = ("annotate", clip.parent, "-o", output)
    assert cli(*command).returncode == 0
    store_path(output).unlink()
    missing = cli("search", BIRD, output)
    assert missing.returncode == 1 and f"`vidtext {' '.join(map(str, command))}`" in missing.stderr
    assert cli(*command).returncode == 0
    clip.unlink()
    found = cli("search", BIRD, output, "--json")
    hit = json.loads(found.stdout.splitlines()[0])
    assert (hit["path"], hit["good_match"], hit["missing"], found.stderr) == ("bird.mp4", True, True, "")
    states = json.loads(output.read_text())["mental_states"]["subject"]
    assert Searcher(output).search(BIRD, feeling=likeliest(states)[-1])
    assert cli("report", output, "-o", tmp_path / "report.html").returncode == 0
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text(encoding="utf-8")
