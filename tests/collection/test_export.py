"""Each format is loaded with the tool that its users have."""

import csv
import json
import os
import resource
import shutil
import subprocess
import sys
import unicodedata
from dataclasses import replace

import av
import numpy as np
import pyarrow.parquet
import pympi
import pytest
import webdataset
from annotation_files import exported_rows, remove_tags_and_people, said, write_annotations
from hypothesis import given
from hypothesis import strategies as st
from videos import H264, ffmpeg

import vidtext
from vidtext import Actor, ActorEvent, Box, Description, Embedding, InputError, VideoFacts
from vidtext.collection.export import clip_table
from vidtext.collection.export.copies import Clip, find_copies
from vidtext.collection.export.written_files import WrittenFiles
from vidtext.core.description import TimedBox
from vidtext.core.fingerprint import Fingerprint
from vidtext.models.siglip import Encoder
from vidtext.segmenting.stats import read_fingerprint

HOSTILE = '=A <b>dog</b> is "barking"; #1\\ & \x01 more.'
TAGS = {"onion": 0.75, "kitchen": 0.875}
EVENTS = [
    said("A woman is slicing an onion.", "woman", "slice", "onion", span=(0, 12), people=1, tags=TAGS),
    said("A woman is talking.", "woman", "talk", span=(12, 14), confidence=0.2, people=3, tags={"table": 0.5}),
    said(HOSTILE, "dog", "bark", span=(14, 27), feels="angry", people=0, tags={HOSTILE: 0.9, "a;=1+1": 0.5}),
    said("There is a kitchen.", "kitchen", "be", span=(27, 40), nobody=True, people=0, tags={"kitchen": 0.9}),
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
        people=1,
        tags=TAGS,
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


def test_parquet_with_embeddings(annotations, cli, tmp_path):
    result = cli("export", annotations, "-o", tmp_path / "a.parquet", "--by", "event", "--embeddings")
    assert "exported 5 events" in result.stderr and "1 with nothing to see, 1 failed" in result.stderr
    rows = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert [row["sentence"] for row in rows[:4]] == [event.sentence for event in EVENTS]
    assert [np.argmax(row["embedding"]) for row in rows[:4]] == [1, 13, 20, 30] and rows[4]["embedding"] == []
    assert [[row[name] for name in ("people", "tags", "tag_probabilities")] for row in rows[::4]] == [
        [1, ["onion", "kitchen"], [0.75, 0.875]],
        [None, [], []],
    ]
    vidtext.export(annotations, tmp_path / "actors.parquet", by="actor")
    (woman,) = pyarrow.parquet.read_table(tmp_path / "actors.parquet").to_pylist()
    assert (woman["label"], woman["verb"], woman["boxes"][0]["box"]) == ("woman", "slice", [0, 0, 0.5, 1])
    assert (woman["people"], woman["tags"]) == (1, list(TAGS))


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
    assert rows[2]["tags"].startswith("'=A") and rows[2]["tags"].endswith("more., a;'=1+1")
    assert list(rows[0].items())[-3:] == [
        ("people", "1"),
        ("tags", "onion, kitchen"),
        ("tag_probabilities", "0.75, 0.875"),
    ]


def test_a_videofolder_opens_in_datasets(annotations, tmp_path):
    vidtext.export(annotations, tmp_path / "set", format="videofolder")
    script = """import datasets, json, sys
rows = datasets.load_dataset("videofolder", data_dir=sys.argv[1])["train"]
rows = rows.cast_column("video", datasets.Video(decode=False))
print(json.dumps([(row["video"]["path"], row["sentence"], row["people"], row["tags"]) for row in rows]))"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_DATASETS_CACHE": str(tmp_path / "cache")}
    rows = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path / "set"], env=offline))
    assert [(av.open(path).duration // av.time_base, *rest) for path, *rest in rows] == [
        (40, CLIPS[0].sentence, 1, list(TAGS)),
        (10, CLIPS[1].sentence, -1, [""]),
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


def test_a_webdataset_opens_in_datasets_though_its_first_rows_lack_values(annotations, tmp_path):
    shutil.copy(annotations.parent / "clips" / "b.avi", tmp_path)
    for number in range(5):
        (tmp_path / f"{number}.avi").symlink_to("b.avi")
    bare = [said("A cat sits.", "cat", "sit", path=f"{number}.avi", confidence=None) for number in range(5)]
    full = replace(CLIPS[0], path="b.avi", duration_seconds=10)
    vidtext.export(write_annotations(tmp_path / "out.jsonl", [*bare, full], "."), tmp_path / "a.tar", embeddings=True)
    script = """import datasets, json, sys
print(json.dumps(list(datasets.load_dataset("webdataset", data_files=sys.argv[1])["train"]["json"])))"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_DATASETS_CACHE": str(tmp_path / "cache")}
    rows = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.tar"], env=offline))
    assert [[row[name] for name in ("object", "confidence", "width", "has_audio")] for row in rows[4:]] == [
        ["", -1, -1, False],
        ["onion", 0.5, 64, True],
    ]
    assert [sum(row["embedding"]) for row in rows[4:]] == [0, 1]
    assert [(row["people"], row["tags"], row["tag_probabilities"]) for row in rows[4:]] == [
        (-1, [""], [-1]),
        (1, list(TAGS), list(TAGS.values())),
    ]


def test_elan_links_its_video_by_a_plain_relative_path(tmp_path):
    name = "a/50% & é #1.mp4"
    annotations = write_annotations(tmp_path / "out.jsonl", [replace(CLIPS[1], path=name)])
    for target, document, link in [
        ("one.eaf", "one.eaf", f"./clips/{name}"),
        ("deep/all", f"deep/all/{name}.eaf", f"../../../clips/{name}"),
    ]:
        vidtext.export(annotations, tmp_path / target, format="elan")
        (media,) = pympi.Eaf(str(tmp_path / document)).media_descriptors
        assert (media["RELATIVE_MEDIA_URL"], media["MEDIA_URL"]) == (link, "file:///50% & é #1.mp4")
    write_annotations(annotations, [CLIPS[1]], "/elsewhere/alice")
    vidtext.export(annotations, tmp_path / "one.eaf")
    assert "alice" not in (tmp_path / "one.eaf").read_text("utf-8")


def test_each_video_gets_a_file_of_its_own_on_any_disk(tmp_path):
    names = ["a:b.mp4", "ab.mp4", "a%3Ab.mp4", "AB.mp4", "é.mp4", unicodedata.normalize("NFD", "é.mp4"), ".a.mp4"]
    names += [
        "/x/y.mp4",
        "../x/y.mp4",
        "x/y.mp4",
        f"{'猫' * 83}1.mp4",
        f"{'猫' * 83}2.mp4",
        f"{chr(0xDCE9) * 99}/a.mp4",
    ]
    clips = [said(f"Clip {number}.", "cat", "sit", path=name) for number, name in enumerate(names)]
    vidtext.export(write_annotations(tmp_path / "out.jsonl", clips), folder := tmp_path / ("n" * 255), format="youtube")
    files = {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("[!.]*.txt")}
    assert sorted(files.values()) == sorted(f"0:00 Clip {number}\n" for number in range(len(names)))
    assert len({unicodedata.normalize("NFC", name).casefold() for name in files}) == len(names)
    assert files["ab.mp4.txt"] == "0:00 Clip 1\n"


def test_youtube_chapters_fit_a_description_and_span_the_video(tmp_path):
    events = [said(f"<猫> number {n} sits.", "cat", "sit", span=(20 * n, 20 * n + 20)) for n in range(540)]
    film = said("A cat sits.", "cat", "sit", path="a.mp4", timeline=events, duration_seconds=10_800)
    vidtext.export(write_annotations(tmp_path / "out.jsonl", [film]), tmp_path / "a.txt")
    text = (tmp_path / "a.txt").read_bytes()
    assert 4000 < len(text) <= 5000 and text.startswith(b"0:00 ") and text.splitlines()[-1].startswith(b"2:5")


def test_chapters_keep_joiners_and_a_final_backslash(annotations, tmp_path):
    texts = ["می\u200cشود 👩\u200d🍳", "C:\\", "The end"]
    events = [said(text, "cat", "sit", span=(10 * n, 10 * n + 10)) for n, text in enumerate(texts)]
    output = write_annotations(tmp_path / "out.jsonl", [replace(CLIPS[0], timeline=events)])
    for name in ("a.eaf", "a.txt", "a.ffmetadata"):
        vidtext.export(output, tmp_path / name)
        assert texts[0] in (tmp_path / name).read_text("utf-8")
    with av.open(tmp_path / "a.ffmetadata") as chapters:
        assert [chapter["metadata"]["title"].strip() for chapter in chapters.chapters()] == texts


def test_elan_has_a_tier_for_events_or_for_each_actor(annotations, tmp_path):
    for by, tier, count in (("event", "sentence", 4), ("actor", "woman 1: sentence", 2)):
        vidtext.export(annotations, tmp_path / by, format="elan", by=by)
        found = pympi.Eaf(str(tmp_path / by / "a" / "test.mp4.eaf")).get_annotation_data_for_tier(tier)
        assert len(found) == count and found[1] == (12_000, 14_000, "A woman is talking.")
    document = pympi.Eaf(str(tmp_path / "event" / "a" / "test.mp4.eaf"))
    assert [text for *_, text in document.get_annotation_data_for_tier("people")] == ["1", "3", "0", "0"]
    tags = [text for *_, text in document.get_annotation_data_for_tier("tags")]
    assert tags[0] == "onion, kitchen" and tags[2].startswith("=A <b>dog</b>")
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
    assert [line[:7] for line in lines] == ["0:00 A ", "0:12 =A", "0:27 Th"] and "<" not in lines[1]
    assert "b.avi, have under three chapters" in caplog.text


@pytest.mark.parametrize(
    ("filters", "verbs"),
    [
        ({"verb": "speak"}, ["talk"]),
        ({"subject": ["cats", "dog"]}, ["bark", "sit"]),
        ({"people": True, "min_confidence": 0.3}, ["slice"]),
        ({"nobody": True}, ["be"]),
        ({"tag": "Kitchens"}, ["slice", "be"]),
        ({"tag": ["table", "onions"], "max_people": 2}, ["slice"]),
        ({"min_people": 3}, ["talk"]),
        ({"max_people": 0}, ["bark", "be"]),  # nothing counted the people beside the cat
        ({"max_seconds": 10}, ["talk", "sit"]),
        ({"min_width": 64, "min_seconds": 13}, ["bark", "be"]),
        ({"max_cuts": 0}, ["sit"]),
        ({"audio": False}, ["sit"]),
        ({"max_motion": 0.1, "min_fps": 5, "min_height": 24}, ["sit"]),
    ],
)
def test_filters(annotations, tmp_path, filters, verbs):
    assert [row["verb"] for row in exported_rows(annotations, tmp_path, by="event", **filters)] == verbs


def test_an_actor_has_the_tags_and_people_of_each_of_its_events(annotations, tmp_path):
    assert len(exported_rows(annotations, tmp_path, by="actor", verb="talk", tag="table", min_people=3)) == 1
    with pytest.raises(InputError, match="1 filtered out"):
        exported_rows(annotations, tmp_path, by="actor", verb="slice", tag="table")


def test_scenes_that_say_the_same_share_their_tags_and_the_most_people(tmp_path):
    first = dict.fromkeys("abcdefgh", 0.5)
    scenes = [
        said("A cat sits.", "cat", "sit", span=(0, 5), people=2, tags=first),
        said("A cat sits.", "cat", "sit", span=(5, 10), people=1, tags={"sofa": 0.6, "a": 0.9}, confidence=0.9),
    ]
    output = write_annotations(tmp_path / "out.jsonl", [replace(CLIPS[1], scenes=scenes)])
    (row,) = exported_rows(output, tmp_path, by="event")
    assert (row["people"], row["tags"], row["tag_probabilities"][:2]) == (2, ["a", "sofa", *"bcdefg"], [0.9, 0.6])


def test_the_summary_says_which_clips_a_filter_could_not_judge(cli, tmp_path):
    counts = {"empty.mp4": 0, "crowd.mp4": 9, "uncounted.mp4": None, "old.mp4": 0}
    clips = [replace(CLIPS[1], path=path, people=count, tags=TAGS) for path, count in counts.items()]
    output = remove_tags_and_people(write_annotations(tmp_path / "out.jsonl", clips), "old.mp4")
    result = cli("export", output, "-o", "-", "--max-people", 0, "--tag", "ONIONS")
    assert [json.loads(line)["path"] for line in result.stdout.splitlines()] == ["empty.mp4"]
    for cause in ("1 filtered out", "1 whose people no detector counted", "1 annotated before vidtext gave tags"):
        assert cause in result.stderr


def test_annotates_table_of_an_earlier_release_is_replaced_with_the_new_columns(tmp_path):
    output, table = write_annotations(tmp_path / "out.jsonl", CLIPS[:1]), tmp_path / "out.csv"
    table.write_bytes(
        b'\xef\xbb\xbf"path","video_id","title","duration_seconds","sentence","subject","verb","preposition","object",'
        b'"confidence","subject_feels","object_feels","warnings","error"\r\n"a/test.mp4","","",40,'
        b'"A woman is slicing an onion.","woman","slice","","onion",0.5,"calm, curious, busy","","",""\r\n'
    )
    clip_table.check(output, table)
    clip_table.write(output, table)
    (row,) = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert list(row.items())[-2:] == [("people", "1"), ("tags", "onion, kitchen")]


def test_only_an_untouched_export_is_replaced(annotations, cli, tmp_path):
    for name, options in (("a.csv", ()), ("folder", ("--format", "elan"))):
        assert [cli("export", annotations, "-o", tmp_path / name, *options).returncode for _ in range(2)] == [0, 0]
    (tmp_path / "a.csv").write_text("mine")
    (tmp_path / "folder" / "notes.txt").write_text("mine")
    for target, kind in ((tmp_path / "a.csv", None), (tmp_path / "folder", "elan"), (annotations, None)):
        with pytest.raises(InputError, match="not as vidtext left it"):
            vidtext.export(annotations, target, format=kind)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "folder" / "notes.txt").read_text() == "mine"


def test_the_lists_of_written_files_that_a_release_left_are_understood(annotations, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("old")
        os.utime(tmp_path / name, ns=(0, 0))
    (tmp_path / ".a.csv.exported").write_text("e31dc096e4e2f0f1f5219a42ec76bd8a\n")
    (tmp_path / ".out.jsonl.exports").write_text("\n4c1797a8126c822cec313fe3")
    assert vidtext.export(annotations, tmp_path / "a.csv").rows == 2
    assert WrittenFiles.by_annotate(tmp_path / "out.jsonl").may_replace(tmp_path / "b.csv")


def test_a_folder_stays_itself_with_its_permissions_and_hidden_files(annotations, cli, tmp_path):
    (folder := tmp_path / "set").mkdir(0o750)
    inode, command = folder.stat().st_ino, ("export", annotations, "-o", ".", "--format")
    assert cli(*command, "elan", cwd=folder).returncode == 0
    (folder / "b.avi.eaf").chmod(0o600)
    for name in (".DS_Store", "Thumbs.db"):
        (folder / name).write_text("kept")
    assert cli(*command, "elan", "--subject", "cat", cwd=folder).returncode == 0
    assert "is a folder, but this writes one csv file" in cli(*command, "csv", cwd=folder).stderr
    assert sorted(path.name for path in folder.iterdir()) == [".DS_Store", "Thumbs.db", "b.avi.eaf"]
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "b.avi.eaf")] == [0o750, 0o600]
    assert folder.stat().st_ino == inode


def test_standard_output_and_pipes(annotations, cli, tmp_path):
    lines = cli("export", annotations, "-o", "-", cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["path"] for line in lines] == ["a/test.mp4", "b.avi"]
    table = cli("export", annotations, "-o", "/dev/stdout", "--format", "csv", "--unique", cwd=tmp_path).stdout
    assert [row["verb"] for row in csv.DictReader(table.splitlines())] == ["slice", "sit"]
    assert cli("report", annotations, "-o", "-", cwd=tmp_path).stdout.startswith("<!doctype html>")
    assert not list(tmp_path.iterdir())
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE, text=True) as reader:
        vidtext.export(annotations, pipe)
        assert reader.stdout.read() == table
    with pytest.raises(InputError, match="is a folder"):
        vidtext.export(annotations, "-", format="videofolder")


@pytest.mark.parametrize("options", [("-o", "a.tar"), ("-o", "set", "--format", "videofolder", "--by", "event")])
def test_a_full_disk_is_blamed_on_the_output(annotations, cli, tmp_path, options):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    result = cli("export", annotations, *options, cwd=tmp_path, preexec_fn=fill)
    assert (result.returncode, result.stderr) == (1, f"vidtext: error: {tmp_path / options[1]}: File too large\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("set", {}, "give --format"),
        ("a.csv", {"format": "parquet"}, r"name it .*a\.parquet"),
        ("a.csv", {"embeddings": True}, "cannot hold embeddings"),
        ("a.txt", {"by": "clip"}, "rows by event"),
        ("a.csv", {"verb": "ski"}, "nothing to export .*2 filtered out"),
        ("a.csv", {"max_cuts": -1}, "0 or more"),
        ("a.csv", {"max_people": -1}, "max-people is -1; it must be 0 or more"),
        ("a.csv", {"min_people": 2, "max_people": 1}, "more than max-people"),
        ("a.csv", {"min_people": 1, "nobody": True}, "both nobody and people"),
        ("a.csv", {"people": 0}, "A count goes in min_people"),
        ("a.csv", {"tag": " "}, "a filter is empty"),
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
    vidtext.export(tmp_path / "out.jsonl", tmp_path / "a.csv")
    assert not (tmp_path / "a.csv.dropped.csv").exists()


def footage(*pieces, step=0.25):
    """Each piece is a seed and a number of frames. With no seed, it is black."""
    pictures = np.vstack(
        [np.random.default_rng(seed).integers(0, 255 if seed else 1, (n, 256), "u1") for seed, n in pieces]
    )
    return Fingerprint(np.arange(len(pictures)) * step, pictures)


@pytest.mark.parametrize(
    ("ours", "theirs", "is_copy"),
    [
        ([(1, 400), (2, 12)], [(1, 400), (3, 12)], False),
        ([(1, 400), (2, 2)], [(1, 400), (3, 2)], False),
        ([(2, 4), (1, 400)], [(3, 4), (1, 400)], False),
        ([(1, 200), (2, 4), (4, 200)], [(1, 200), (3, 4), (4, 200)], False),
        ([(1, 400), (0, 8)], [(1, 400), (3, 8)], False),
        ([(1, 400), (2, 8)], [(3, 12), (1, 400)], False),
        ([(1, 400)], [(1, 400), (3, 8)], True),
        ([(0, 4), (1, 400)], [(1, 400), (3, 8)], True),
    ],
)
def test_a_clip_with_footage_of_its_own_is_no_copy(ours, theirs, is_copy):
    prints = {"ours": footage(*ours), "theirs": footage(*theirs)}
    clips = [Clip(name, len(one.seconds) / 4, 9 * (name == "ours"), 1, None) for name, one in prints.items()]
    assert find_copies(clips, prints.get) == ({"ours": "theirs"} if is_copy else {})


def test_a_file_with_a_second_track_is_no_copy_of_its_first(tmp_path):
    sources = "-f lavfi -i testsrc=d=2:r=5 -f lavfi -i smptebars=d=2:r=5"
    for name, tracks in (("one.mp4", "-map 0"), ("small.mp4", "-map 0"), ("two.mp4", "-map 0 -map 1")):
        ffmpeg(f"{sources} {tracks} -metadata title={name} {H264} {{}}", tmp_path / name)
    clips = [
        replace(CLIPS[1], path=name, fingerprint=footage((1, 8)), video=VideoFacts(width, 24, 5))
        for name, width in (("one.mp4", 64), ("small.mp4", 32), ("two.mp4", 32))
    ]
    output = write_annotations(tmp_path / "out.jsonl", clips, ".")
    assert vidtext.export(output, tmp_path / "a.csv", unique=True).copies == {"small.mp4": "one.mp4"}


def test_episodes_are_told_apart_though_only_their_opening_was_described(example_clip, tmp_path):
    for name, ending in (("1.mp4", "hflip"), ("2.mp4", "vflip")):
        ffmpeg(f"-i {{}} -an -t 7 -vf scale=96:54,{ending}=enable=gt(t\\,6) {H264} {{}}", example_clip, tmp_path / name)
    (tmp_path / "0.mp4").symlink_to("1.mp4")
    opening = Fingerprint(*(column[:8] for column in read_fingerprint(tmp_path / "1.mp4")))
    clips = [replace(CLIPS[1], path=f"{number}.mp4", fingerprint=opening) for number in range(3)]
    output = write_annotations(tmp_path / "out.jsonl", clips, ".", options={"end_seconds": 2})
    assert vidtext.export(output, tmp_path / "a.csv", unique=True).copies == {"0.mp4": "1.mp4"}


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=12))
def test_one_of_each_source_stays_and_so_does_whatever_a_reviewer_kept(made):
    def fingerprint_of(path):
        return Fingerprint(np.arange(8) / 4, np.random.default_rng(made[int(path)][0]).integers(0, 255, (8, 256), "u1"))

    clips = [Clip(str(place), 2, 1, place, None, is_kept) for place, (_, is_kept) in enumerate(made)]
    dropped = find_copies(clips, fingerprint_of)
    assert all(made[int(copy)] == (made[int(kept)][0], False) and kept not in dropped for copy, kept in dropped.items())
    kept_sources = [source for source, is_kept in made if is_kept]
    assert len(made) - len(dropped) == len(kept_sources) + len({source for source, _ in made} - set(kept_sources))
