"""Clips that were overwritten, damaged, deleted or renamed after `annotate`."""

import json
import os
import shutil

import pytest
from annotation_files import exported_rows, said, write_annotations
from videos import H264, ffmpeg

import vidtext
from vidtext import Embedding
from vidtext.collection.export import captions
from vidtext.collection.store.stamps import stamp_of
from vidtext.models.siglip import Encoder

COLOURS = ("red", "green", "blue", "yellow", "white")
SEEN = {"embeddings": [Embedding([1.0] + [0.0] * 767, 0, Encoder.name)], "duration_seconds": 1}


def annotated(folder, *names):
    clips = [said(f"A {name[:-4]} cat sits.", "cat", "sit", path=name, **SEEN) for name in names]
    return write_annotations(folder / "out.jsonl", clips)


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    for colour in COLOURS:
        ffmpeg(f"-f lavfi -i color={colour}:s=64x48:d=1:r=5 {H264} {colour}.mp4", cwd=folder)
    return folder


@pytest.fixture
def clips(stock, tmp_path):
    return shutil.copytree(stock, tmp_path / "clips")


@pytest.fixture
def spoilt(clips, tmp_path):
    """Only the white and the yellow clip are as they were, and the yellow one has a new time."""
    output = annotated(tmp_path, *(f"{colour}.mp4" for colour in COLOURS))
    shutil.copy(clips / "white.mp4", clips / "red.mp4")
    (clips / "green.mp4").write_bytes(b"")
    (clips / "blue.mp4").unlink()
    os.utime(clips / "yellow.mp4", (0, 0))
    return output


@pytest.mark.parametrize(
    "format", ["csv", "jsonl", "parquet", "videofolder", "webdataset", "elan", "youtube", "ffmetadata"]
)
def test_every_export_names_them_and_goes_on(spoilt, tmp_path, caplog, format):
    done = vidtext.export(spoilt, tmp_path / "export", format=format, unique=True)
    assert (done.rows, done.unusable) == (2, ["red.mp4", "green.mp4"])
    assert done.left_out == {"whose file has changed": 2, "whose file is missing": 1}
    assert [caplog.text.count(f"left out {colour}.mp4") for colour in COLOURS] == [1, 1, 1, 0, 0]


def test_the_exit_status_is_1_until_annotate_would_have_nothing_to_mend(spoilt, clips, cli, tmp_path):
    assert cli("export", spoilt, "-o", tmp_path / "a.csv").returncode == 1
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 3
    for name in ("red.mp4", "green.mp4"):
        (clips / name).unlink()
    result = cli("export", spoilt, "-o", tmp_path / "a.csv")
    assert result.returncode == 0 and "left out blue.mp4: the file is missing" in result.stderr


def test_tables_do_without_videos_that_are_elsewhere(spoilt, clips, tmp_path):
    assert [row["path"] for row in exported_rows(spoilt, tmp_path, keep_missing=True)] == [
        "blue.mp4",
        "yellow.mp4",
        "white.mp4",
    ]
    shutil.rmtree(clips)
    clips.mkdir()
    (clips / "broken.mp4").touch()
    with spoilt.open("a") as file:
        failed = vidtext.Description(path="broken.mp4", error="empty").to_dict()
        print(json.dumps(failed | {"annotation": {"folder": "clips"}}), file=file)
    assert len(exported_rows(spoilt, tmp_path)) == 5
    with pytest.raises(vidtext.InputError, match="5 whose file is missing"):
        vidtext.export(spoilt, tmp_path / "a.tar")


def test_a_data_set_goes_on_past_hidden_damage_and_a_clip_that_cannot_be_copied(clips, tmp_path):
    (clips / "green.mp4").write_text("no video")
    output = annotated(tmp_path, "green.mp4", "red.mp4", "white.mp4")
    before = (clips / "red.mp4").stat()
    shutil.copy(clips / "red.mp4", tmp_path)
    (clips / "red.mp4").write_bytes((tmp_path / "red.mp4").read_bytes().replace(b"x264", b"y264"))
    os.utime(clips / "red.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert vidtext.export(output, tmp_path / "set", format="videofolder").unusable == ["green.mp4", "red.mp4"]
    assert sorted(file.name for file in (tmp_path / "set" / "train").iterdir()) == ["0000000.mp4", "metadata.jsonl"]
    assert json.loads((tmp_path / "set" / "train" / "metadata.jsonl").read_text())["path"] == "white.mp4"


def test_search_leaves_them_out_and_a_hit_is_checked_again_when_it_is_cut(spoilt, clips, tmp_path, caplog):
    hits = {hit.path: hit for hit in vidtext.Searcher(spoilt).search("a cat")}
    assert {path: hit.missing for path, hit in hits.items()} == {
        "blue.mp4": True,
        "yellow.mp4": False,
        "white.mp4": False,
    }
    assert "left out red.mp4: the file has changed" in caplog.text and "left out green.mp4" in caplog.text
    shutil.copy(clips / "yellow.mp4", clips / "white.mp4")
    for path, cause in (("white.mp4", "has changed"), ("blue.mp4", "is missing")):
        with pytest.raises(vidtext.VideoError, match=f"{path}: the file {cause}"):
            hits[path].cut(tmp_path / "found")
    assert [hits["yellow.mp4"].cut(tmp_path / "found")] == list((tmp_path / "found").iterdir())


def test_the_report_and_the_captions_give_them_no_sentence(spoilt, clips, tmp_path):
    vidtext.write_report(spoilt, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert [colour for colour in COLOURS if f"A {colour} cat sits." in page] == ["blue", "yellow", "white"]
    assert "red.mp4: the file has changed" in page and page.count("the file is missing") == 1
    captions.write(spoilt, clips)
    assert {file.stem for file in clips.glob("*.txt")} == {"yellow", "white"}
    shutil.copy(clips / "yellow.mp4", clips / "white.mp4")
    captions.write(spoilt, clips)
    assert {file.stem for file in clips.glob("*.txt")} == {"yellow"}


@pytest.mark.parametrize(("old", "new"), [("a.mp4", "b.mp4"), ("b.mp4", "a.mp4"), ("\u00e9.mp4", "e\u0301.mp4")])
def test_a_renamed_clip_is_there_once_under_its_new_name(clips, tmp_path, old, new):
    for name in (old, new):
        shutil.copy(clips / "red.mp4", clips / name)
    output = annotated(tmp_path, *sorted([old, new]))
    (clips / old).unlink()
    for options in ({}, {"unique": True}, {"unique": True, "keep_missing": True}):
        assert [row["path"] for row in exported_rows(output, tmp_path, **options)] == [new]
    assert len((tmp_path / "rows.jsonl.dropped.csv").read_text().splitlines()) == 1
    assert [hit.path for hit in vidtext.Searcher(output).search("a cat")] == [new]
    vidtext.write_report(output, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").count('<script type="application/json" id="clip-') == 1


def test_a_name_is_found_in_its_other_unicode_form(clips, tmp_path):
    (clips / "red.mp4").rename(clips / "\u00e9.mp4")
    output = annotated(tmp_path, "\u00e9.mp4")
    (clips / "\u00e9.mp4").rename(clips / "e\u0301.mp4")
    assert vidtext.export(output, tmp_path / "a.tar").rows == 1


def test_the_stamp_of_a_saved_stream_covers_its_segments(clips):
    ffmpeg(f"-stream_loop 2 -i red.mp4 {H264} -g 5 -hls_time 1 index.m3u8", cwd=clips)
    before = stamp_of(clips / "index.m3u8")
    (segment := clips / "index1.ts").write_bytes(segment.read_bytes()[::-1])
    after = stamp_of(clips / "index.m3u8", before)
    assert after.size_bytes == sum(file.stat().st_size for file in clips.glob("index*")) == before.size_bytes
    assert after.digest != before.digest
