"""What the first release stored keeps opening."""

import csv
import json
import shutil

import pytest

import vidtext
from vidtext.collection.annotate import recipe

SENTENCES = {"broken.mp4": None, "cat.mp4": "A cat is playing a piano.", "two.mp4": "A cat is playing a piano."}


def sentences(output):
    return {record["path"]: record["sentence"] for record in vidtext.read_records(output)}


def test_annotations_are_read_searched_and_reported(released, cli):
    assert sentences(released / "out.jsonl") == SENTENCES
    found = cli("search", "a cat at a keyboard", "out.jsonl", "--json", "--subject", "cat", cwd=released)
    hits = [json.loads(line) for line in found.stdout.splitlines()]
    assert {(hit["path"], hit["good_match"], hit["missing"]) for hit in hits} == {
        ("cat.mp4", True, False),
        ("two.mp4", True, False),
    }
    assert cli("report", "out.jsonl", cwd=released).returncode == 0
    page = (released / "report.html").read_text(encoding="utf-8")
    assert SENTENCES["cat.mp4"] in page and "data:image/jpeg" in page and "broken.mp4" in page


def test_annotations_are_exported_and_the_store_is_upgraded_only_by_a_write(released, cli):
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
    assert "--redo" in cli("export", "out.jsonl", "-o", "wide.csv", "--min-width", "1", cwd=released).stderr
    old = {clip.path: clip.vectors for clip in vidtext.read_embeddings(released / "out.jsonl")}
    shutil.copy(released / "clips" / "cat.mp4", copy)
    list(vidtext.annotate(released / "clips", released / "out.jsonl", timeline=True))
    new = {clip.path: clip.vectors for clip in vidtext.read_embeddings(released / "out.jsonl")}
    assert new.keys() == {*old, "copy.mp4"} and all((new[path] == vectors).all() for path, vectors in old.items())
    assert {hit.path for hit in vidtext.Searcher(released / "out.jsonl").search("a cat")} == new.keys()


def test_annotate_goes_on_exports_and_redoes(released, cli):
    command = ("annotate", "clips", "-o", "out.jsonl", "--timeline", "--csv", "out.csv", "--captions", "clips")
    _, *before = vidtext.read_records(output := released / "out.jsonl")
    messages = cli(*command, cwd=released).stderr
    assert "2 done before, 1 failed" in messages and messages.count("--redo") == 1
    _, *after = vidtext.read_records(output)
    for record in (*before, *after):
        del record["annotation"]["modified_ns"]  # the clips are copies
    assert after == before
    rows = csv.DictReader((released / "out.csv").read_text("utf-8-sig").splitlines())
    assert {row["path"]: row["sentence"] or None for row in rows} == SENTENCES
    assert (released / "clips" / "cat.txt").read_text() == SENTENCES["cat.mp4"]

    (released / "clips" / "broken.mp4").unlink()
    assert "2 described" in cli(*command, "--redo", cwd=released).stderr
    assert list(sentences(output)) == ["cat.mp4", "two.mp4"] and "cat" in sentences(output)["cat.mp4"]
    assert "--redo" not in cli(*command, cwd=released).stderr


def test_new_shipped_weights_go_on_but_a_users_own_do_not(released, released_weights, tmp_path, monkeypatch):
    (released / "clips" / "broken.mp4").unlink()
    other = shutil.copytree(released_weights, tmp_path / "other")
    with (other / "manifest.json").open("a") as manifest:
        manifest.write("\n")

    def go_on(**options):
        return list(vidtext.annotate(released / "clips", released / "out.jsonl", timeline=True, **options))

    with pytest.raises(vidtext.InputError, match="other weights"):
        go_on(knowledge=other)
    monkeypatch.setattr(recipe, "DEFAULT_FOLDER", other)
    assert go_on() == go_on(knowledge=released_weights) == []


def test_its_weights_are_a_knowledge_folder(released, released_weights, cli):
    result = cli("describe", released / "clips" / "cat.mp4", "--knowledge", released_weights, "--json")
    record = json.loads(result.stdout)
    assert (record["subject"], record["verb"]) == ("cat", "play") and record["mental_states"]["subject"]


def test_its_trained_model_is_a_detector(released, shared_data):
    describer = vidtext.Describer([released / "moves.stip"])
    for label in ("jack", "walk"):
        clip = min(path for path in (shared_data / "weizmann").rglob(f"*{label}*") if path.is_file())
        assert describer.detect(clip)[0].label == label
