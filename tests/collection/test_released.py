"""What each release stored keeps opening."""

import csv
import json
import shutil
import subprocess
from importlib.metadata import version
from typing import NamedTuple

import pytest
from annotation_files import exported_rows

import vidtext
from vidtext.collection.annotate import recipe


class Release(NamedTuple):
    commit: str
    sentence: str  # of both clips
    options: dict
    model: str

    @property
    def sentences(self):
        return {"broken.mp4": None, "cat.mp4": self.sentence, "two.mp4": self.sentence}


FIRST = Release("8306e89", "A cat is playing a piano.", {"timeline": True}, "moves.stip")
SECOND = Release("732d11a", "A cat is sitting on a piano.", {"timeline": True, "actors": True}, "moves.model")


@pytest.fixture(scope="module", params=[FIRST, SECOND], ids=lambda release: release.commit)
def release(request):
    return request.param


@pytest.fixture
def released(release, shared_data, tmp_path):
    """A copy of the files that the release wrote."""
    folder = shared_data.parent / "released" / release.commit
    copy = shutil.copytree(folder, tmp_path / "released", copy_function=shutil.copyfile)
    for path in (copy, *copy.glob("*/")):
        path.chmod(0o755)  # the original may be read-only
    return copy


@pytest.fixture(scope="module")
def released_weights(release, shared_data, pytestconfig, tmp_path_factory):
    archive = tmp_path_factory.mktemp("released") / "weights.zip"
    command = ["git", "archive", "-0", "-o", archive, release.commit, "weights"]
    subprocess.run(command, cwd=pytestconfig.rootpath, check=True)
    shutil.unpack_archive(archive, archive.parent)
    return archive.parent / "weights"


def sentences(output):
    return {record["path"]: record["sentence"] for record in vidtext.read_records(output)}


def test_annotations_are_read_searched_and_reported(release, released, cli):
    assert sentences(released / "out.jsonl") == release.sentences
    found = cli("search", "a cat at a keyboard", "out.jsonl", "--json", "--subject", "cat", cwd=released)
    hits = [json.loads(line) for line in found.stdout.splitlines()]
    assert {(hit["path"], hit["good_match"], hit["missing"]) for hit in hits} == {
        ("cat.mp4", True, False),
        ("two.mp4", True, False),
    }
    assert cli("report", "out.jsonl", cwd=released).returncode == 0
    page = (released / "report.html").read_text(encoding="utf-8")
    assert release.sentence in page and "data:image/jpeg" in page and "broken.mp4" in page


def test_a_filter_on_tags_or_people_says_that_they_came_later(released, cli):
    for command in (("search", "a cat", "out.jsonl"), ("export", "out.jsonl", "-o", "-")):
        for option in (("--tag", "cat"), ("--max-people", 5)):
            result = cli(*command, *option, cwd=released)
            assert (result.returncode, result.stdout) == (1, "")
            assert "annotated before vidtext gave tags" in result.stderr and "--redo" in result.stderr
    rows = exported_rows(released / "out.jsonl", released, by="event")
    assert [(row["people"], row["tags"]) for row in rows[:2]] == [(None, [])] * 2


def test_annotations_are_exported_and_the_store_is_upgraded_only_by_a_write(release, released, cli):
    store, copy = released / "out.jsonl.moments", released / "clips" / "copy.mp4"
    before = store.read_bytes()
    assert (
        cli(
            "export", "out.jsonl", "-o", "rows.jsonl", "--by", "event", "--embeddings", "--unique", cwd=released
        ).returncode
        == 0
    )
    rows = [json.loads(line) for line in (released / "rows.jsonl").read_text().splitlines()]
    assert {len(row["embedding"]) for row in rows} == {768} and store.read_bytes() == before
    wide = cli("export", "out.jsonl", "-o", "wide.csv", "--min-width", "1", cwd=released)
    assert ("--redo" in wide.stderr) == (release == FIRST)
    old = {clip.path: clip.vectors for clip in vidtext.read_embeddings(released / "out.jsonl")}
    shutil.copy(released / "clips" / "cat.mp4", copy)
    list(vidtext.annotate(released / "clips", released / "out.jsonl", **release.options))
    new = {clip.path: clip.vectors for clip in vidtext.read_embeddings(released / "out.jsonl")}
    assert new.keys() == {*old, "copy.mp4"} and all((new[path] == vectors).all() for path, vectors in old.items())
    assert {hit.path for hit in vidtext.Searcher(released / "out.jsonl").search("a cat")} == new.keys()


@pytest.mark.parametrize("release", [SECOND], indirect=True)
def test_its_decisions_and_actors_are_exported(released):
    decisions = released / "decisions.json"
    for by in ("clip", "event"):
        (row,) = exported_rows(released / "out.jsonl", released, decisions=decisions, by=by, subject="cat", verb="paw")
        assert (row["path"], row["decision"], row["sentence"]) == ("cat.mp4", "keep", "A cat is pawing at piano keys.")
    actors = exported_rows(released / "out.jsonl", released, by="actor")
    assert [(row["path"], bool(row["boxes"])) for row in actors] == [("cat.mp4", True), *[("two.mp4", True)] * 2]
    assert vidtext.export(released / "out.jsonl", released / "set.tar").rows == 2


def test_annotate_goes_on_exports_and_redoes(release, released, cli):
    command = ("annotate", "clips", "-o", "out.jsonl", "--csv", "out.csv", "--captions", "clips")
    command += tuple(f"--{name}" for name in release.options)
    output = released / "out.jsonl"
    output.write_text(output.read_text().replace(f'"{version("vidtext")}"', '"0.0"'))  # until the version is raised
    _, *before = vidtext.read_records(output)
    messages = cli(*command, cwd=released).stderr
    assert "2 done before, 1 failed" in messages and messages.count("--redo") == 1
    _, *after = vidtext.read_records(output)
    for record in (*before, *after):
        del record["annotation"]["modified_ns"]  # the clips are copies
    assert after == before
    rows = csv.DictReader((released / "out.csv").read_text("utf-8-sig").splitlines())
    assert {row["path"]: row["sentence"] or None for row in rows} == release.sentences
    assert (released / "clips" / "cat.txt").read_text() == release.sentence

    (released / "clips" / "broken.mp4").unlink()
    assert "2 described" in cli(*command, "--redo", cwd=released).stderr
    assert list(sentences(output)) == ["cat.mp4", "two.mp4"] and all(sentences(output).values())
    assert "--redo" not in cli(*command, cwd=released).stderr
    assert "cat.mp4" in [row["path"] for row in exported_rows(output, released, tag="cats", max_people=5)]


def test_new_shipped_weights_go_on_but_a_users_own_do_not(release, released, released_weights, tmp_path, monkeypatch):
    (released / "clips" / "broken.mp4").unlink()
    other = shutil.copytree(released_weights, tmp_path / "other")
    with (other / "manifest.json").open("a") as manifest:
        manifest.write("\n")

    def go_on(**options):
        return list(vidtext.annotate(released / "clips", released / "out.jsonl", **release.options, **options))

    with pytest.raises(vidtext.InputError, match="other weights"):
        go_on(knowledge=other)
    monkeypatch.setattr(recipe, "DEFAULT_FOLDER", other)
    assert go_on() == go_on(knowledge=released_weights) == []


def test_its_weights_are_a_knowledge_folder(released, released_weights, cli):
    result = cli("describe", released / "clips" / "cat.mp4", "--knowledge", released_weights, "--json")
    record = json.loads(result.stdout)
    assert record["subject"] == "cat" and record["verb"] in ("play", "sit") and record["mental_states"]["subject"]


def test_its_trained_model_is_a_detector(release, released, shared_data):
    describer = vidtext.Describer([released / release.model])
    for label in ("jack", "walk"):
        clip = min(path for path in (shared_data / "weizmann").rglob(f"*{label}*") if path.is_file())
        assert describer.detect(clip)[0].label == label
