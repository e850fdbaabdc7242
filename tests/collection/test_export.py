"""Each format is loaded with the tool that its users have."""

import csv
import json
import os
import shutil
import subprocess
import sys

import av
import numpy as np
import pyarrow.parquet
import pympi
import pytest
import webdataset
from annotation_files import said, write_annotations
from hypothesis import given
from hypothesis import strategies as st
from videos import H264, ffmpeg

import vidtext
from vidtext import Actor, ActorEvent, Box, Description, Embedding, InputError, VideoFacts
from vidtext.collection.export.copies import Clip, find_copies
from vidtext.core.description import TimedBox
from vidtext.core.fingerprint import Fingerprint
from vidtext.models.siglip import Encoder

HOSTILE = '=A <b>dog</b> is "barking"; #1\\ & \x01 more.'
EVENTS = [
    said("A woman is slicing an onion.", "woman", "slice", "onion", span=(0, 12)),
    said("A woman is talking.", "woman", "talk", span=(12, 14), confidence=0.2),
    said(HOSTILE, "dog", "bark", span=(14, 27), feels="angry"),
    said("A kitchen is being shown.", "kitchen", "show", span=(27, 40), nobody=True),
]
WOMAN = Actor(1, "woman", 0, 14, [TimedBox(0, Box(0, 0, 0.5, 1))], [ActorEvent(**vars(one)) for one in EVENTS[:2]])
CLIPS = [
    said(
        "A woman is slicing an onion.",
        "woman",
        "slice",
        "onion",
        path="a/test.mp4",
        duration_seconds=40,
        timeline=EVENTS,
        actors=[WOMAN],
        video=VideoFacts(64, 48, 5, True, "h264", 3, 0.2),
        embeddings=[Embedding(np.eye(768)[seconds], seconds, Encoder.name) for seconds in (1, 13, 20, 30)],
    ),
    said("A cat is sitting.", "cat", "sit", path="b.avi", video=VideoFacts(32, 24, 5), confidence=0.9),
    Description(path="blank.mp4", duration_seconds=1),
    Description(path="broken.mp4", error="not a video"),
]


@pytest.fixture(scope="module")
def annotations(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("export") / "clips" / "a").mkdir(parents=True)
    ffmpeg(f"-f lavfi -i testsrc=d=40:s=64x48:r=5 -f lavfi -i sine=d=40 {H264} {{}}", folder / "test.mp4")
    ffmpeg("-f lavfi -i testsrc=d=10:s=32x24:r=5 {}", folder.parent / "b.avi")
    return write_annotations(folder.parent.parent / "out.jsonl", CLIPS)


def rows_of(annotations, folder, **options):
    vidtext.export(annotations, folder / "rows.jsonl", **options)
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def test_parquet_with_embeddings(annotations, cli, tmp_path):
    result = cli("export", annotations, "-o", tmp_path / "a.parquet", "--by", "event", "--embeddings")
    assert "exported 5 events" in result.stderr and "1 with nothing to see, 1 failed" in result.stderr
    rows = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert [row["sentence"] for row in rows[:4]] == [event.sentence for event in EVENTS]
    assert [np.argmax(row["embedding"]) for row in rows[:4]] == [1, 13, 20, 30] and rows[4]["embedding"] == []
    vidtext.export(annotations, tmp_path / "actors.parquet", by="actor")
    (woman,) = pyarrow.parquet.read_table(tmp_path / "actors.parquet").to_pylist()
    assert (woman["label"], woman["verb"], woman["boxes"][0]["box"]) == ("woman", "slice", [0, 0, 0.5, 1])


def test_python_gets_the_stored_embeddings(annotations):
    (clip,) = vidtext.read_embeddings(annotations)
    assert (clip.path, clip.seconds.tolist(), clip.vectors.argmax(axis=1).tolist()) == (
        "a/test.mp4",
        *[[1, 13, 20, 30]] * 2,
    )


def test_csv_runs_no_formula(annotations, tmp_path):
    vidtext.export(annotations, tmp_path / "a.CSV", by="event")
    rows = list(csv.DictReader((tmp_path / "a.CSV").read_text("utf-8-sig").splitlines()))
    assert (rows[2]["sentence"][:3], rows[2]["subject_feels"]) == ("'=A", "angry, curious, busy")


def test_a_videofolder_opens_in_datasets(annotations, tmp_path):
    vidtext.export(annotations, tmp_path / "set", format="videofolder")
    script = """import datasets, json, sys
rows = datasets.load_dataset("videofolder", data_dir=sys.argv[1])["train"]
rows = rows.cast_column("video", datasets.Video(decode=False))
print(json.dumps([(row["video"]["path"], row["sentence"]) for row in rows]))"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_DATASETS_CACHE": str(tmp_path / "cache")}
    rows = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path / "set"], env=offline))
    assert [(av.open(path).duration // av.time_base, text) for path, text in rows] == [
        (40, CLIPS[0].sentence),
        (10, CLIPS[1].sentence),
    ]


def test_webdataset_shards_hold_each_events_own_video(annotations, tmp_path, monkeypatch):
    monkeypatch.setattr("vidtext.collection.export.writers.webdataset.SHARD_BYTES", 1)
    vidtext.export(annotations, tmp_path / "set", format="webdataset", by="event", subject="woman")
    shards = sorted(map(str, (tmp_path / "set").iterdir()))
    samples = list(webdataset.WebDataset(shards, shardshuffle=False).decode().to_tuple("mp4", "txt", "json"))
    assert len(shards) == 2 and [(text, row["verb"]) for _, text, row in samples] == [
        (one.sentence, one.verb) for one in EVENTS[:2]
    ]
    (tmp_path / "second.mp4").write_bytes(samples[1][0])
    assert av.open(tmp_path / "second.mp4").duration / av.time_base == pytest.approx(2, abs=0.2)


def test_elan_has_a_tier_for_events_or_for_each_actor(annotations, tmp_path):
    for by, tier, count in (("event", "sentence", 4), ("actor", "woman 1: sentence", 2)):
        vidtext.export(annotations, tmp_path / by, format="elan", by=by)
        found = pympi.Eaf(str(tmp_path / by / "a" / "test.mp4.eaf")).get_annotation_data_for_tier(tier)
        assert len(found) == count and found[1] == (12_000, 14_000, "A woman is talking.")
    with pytest.raises(InputError, match="holds one video"):
        vidtext.export(annotations, tmp_path / "all.eaf")


def test_chapters_for_ffmpeg_and_youtube(annotations, tmp_path, caplog):
    vidtext.export(annotations, chapters := tmp_path / "a.ffmetadata", audio=True)
    video = annotations.parent / "clips" / "a" / "test.mp4"
    ffmpeg("-i {} -i {} -map_chapters 1 -c copy {}", video, chapters, tmp_path / "a.mkv")
    probed = json.loads(
        subprocess.check_output(["ffprobe", "-v", "0", "-show_chapters", "-of", "json", tmp_path / "a.mkv"])
    )
    assert [float(one["start_time"]) for one in probed["chapters"]] == [0, 12, 14, 27]
    assert probed["chapters"][2]["tags"]["title"] == HOSTILE.replace("\x01 ", "")
    vidtext.export(annotations, tmp_path / "youtube", format="youtube")
    lines = (tmp_path / "youtube" / "a" / "test.mp4.txt").read_text("utf-8").splitlines()
    assert [line[:7] for line in lines] == ["0:00 A ", "0:12 =A", "0:27 A "] and "<" not in lines[1]
    assert "b.avi, have under three chapters" in caplog.text


@pytest.mark.parametrize(
    ("filters", "verbs"),
    [
        ({"verb": "speak"}, ["talk"]),
        ({"subject": ["cats", "dog"]}, ["bark", "sit"]),
        ({"people": True, "min_confidence": 0.3}, ["slice"]),
        ({"nobody": True}, ["show"]),
        ({"max_seconds": 10}, ["talk", "sit"]),
        ({"min_width": 64, "min_seconds": 13}, ["bark", "show"]),
        ({"max_cuts": 0}, ["sit"]),
        ({"audio": False}, ["sit"]),
        ({"max_motion": 0.1, "min_fps": 5, "min_height": 24}, ["sit"]),
    ],
)
def test_filters(annotations, tmp_path, filters, verbs):
    assert [row["verb"] for row in rows_of(annotations, tmp_path, by="event", **filters)] == verbs


def test_decisions_as_people_edit_them(annotations, tmp_path, caplog):
    clips = {"b.avi": {"decision": " Kept", "sentence": "A lynx sits."}, "gone.mp4": {"decision": "drop"}}
    text = json.dumps({"format": "vidtext-decisions", "version": 1, "clips": clips}, indent=1)
    (file := tmp_path / "decisions.json").write_text(text, encoding="utf-16", newline="\r\n")
    (row,) = rows_of(annotations, tmp_path, decisions=file, only_kept=True)
    assert (row["sentence"], row["subject"], row["corrected"]) == (
        "A lynx sits.",
        None,
        True,
    ) and "gone.mp4" in caplog.text
    for spoilt, cause in [
        (text.replace("Kept", "maybe"), r"entry for b\.avi"),
        (text[:-5], "not the JSON"),
        ("[]", "not a file"),
    ]:
        file.write_text(spoilt)
        with pytest.raises(InputError, match=cause):
            rows_of(annotations, tmp_path, decisions=file)


def test_only_an_untouched_export_is_replaced(annotations, cli, tmp_path):
    for name, options in (("a.csv", ()), ("folder", ("--format", "elan"))):
        assert [cli("export", annotations, "-o", tmp_path / name, *options).returncode for _ in range(2)] == [0, 0]
    (tmp_path / "a.csv").write_text("mine")
    (tmp_path / "folder" / "notes.txt").write_text("mine")
    for target, kind in ((tmp_path / "a.csv", None), (tmp_path / "folder", "elan"), (annotations, None)):
        with pytest.raises(InputError, match="not as `vidtext export` left it"):
            vidtext.export(annotations, target, format=kind)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "folder" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("set", {}, "give --format"),
        ("a.csv", {"format": "parquet"}, r"name it .*a\.parquet"),
        ("a.csv", {"embeddings": True}, "cannot hold embeddings"),
        ("a.txt", {"by": "clip"}, "rows by event"),
        ("a.csv", {"verb": "ski"}, "nothing to export .*2 filtered out"),
        ("a.csv", {"max_cuts": -1}, "0 or more"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(annotations, tmp_path, name, options, cause):
    with pytest.raises(InputError, match=cause):
        vidtext.export(annotations, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_unique_keeps_the_best_of_each_set_of_copies(example_clip, cli, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    forms = {
        "best": "-t 5 -s 480x270",
        "small": "-t 5 -s 160x90",
        "trimmed": "-ss 1.1 -t 3 -s 640x360",
        "later": "-ss 7 -t 5 -s 480x270",
    }
    for name, options in forms.items():
        ffmpeg(f"-i {{}} -an {options} {H264} {{}}", example_clip, folder / f"{name}.mp4")
    shutil.copy(folder / "later.mp4", folder / "later2.mp4")
    list(vidtext.annotate(folder, tmp_path / "out.jsonl"))
    assert "3 copies" in cli("export", "out.jsonl", "-o", "a.csv", "--unique", cwd=tmp_path).stderr
    _, *dropped = csv.reader((tmp_path / "a.csv.dropped.csv").read_text("utf-8-sig").splitlines())
    assert dropped == [["later2.mp4", "later.mp4"], ["small.mp4", "best.mp4"], ["trimmed.mp4", "best.mp4"]]


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=12))
def test_one_of_each_source_stays_and_so_does_whatever_a_reviewer_kept(made):
    def fingerprint_of(path):
        return Fingerprint(np.arange(8) / 4, np.random.default_rng(made[int(path)][0]).integers(0, 255, (8, 256), "u1"))

    clips = [Clip(str(place), 2, 1, place, None, is_kept) for place, (_, is_kept) in enumerate(made)]
    dropped = find_copies(clips, fingerprint_of)
    assert all(made[int(copy)] == (made[int(kept)][0], False) and kept not in dropped for copy, kept in dropped.items())
    kept_sources = [source for source, is_kept in made if is_kept]
    assert len(made) - len(dropped) == len(kept_sources) + len({source for source, _ in made} - set(kept_sources))
