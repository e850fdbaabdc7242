"""The index follows the annotation file, whatever happens to either."""

import json
import os
from dataclasses import replace

import pytest
from annotation_files import said, write_annotations
from hypothesis import given
from hypothesis import strategies as st

from vidtext import InputError
from vidtext.collection.filters import Filters
from vidtext.collection.store import index as index_module
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.moments import store_path, to_path

DOG = said("A dog runs.", "dog", "run", path="dog.mp4")


@pytest.fixture(scope="module", autouse=True)
def indexes(tmp_path_factory):
    """Every index is saved, in a cache of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDTEXT_CACHE", str(cache := tmp_path_factory.mktemp("cache")))
        patch.setattr(index_module, "MIN_SAVED_BYTES", 0)
        yield cache / "indexes"


def found(output, **filters):
    with RecordIndex(output) as index:
        return sorted({to_path(key) for key in index.matching(Filters(**filters or {"subject": "dog"}).conditions)})


@given(
    st.lists(st.lists(st.tuples(st.sampled_from(["a", "b", "c\udce9'"]), st.sampled_from(["dog", "cat"]))), max_size=4)
)
def test_it_agrees_with_the_file_after_any_edits(tmp_path_factory, versions):
    output = tmp_path_factory.mktemp("edits") / "out.jsonl"
    for lines in versions:
        events = {noun: [said("It runs.", noun, "run", span=(0, 1))] for noun in ("dog", "cat")}
        records = [said("It runs.", noun, "run", path=path, timeline=events[noun]).to_dict() for path, noun in lines]
        (new := output.with_name("new")).write_text("".join(f"{json.dumps(record)}\n" for record in records))
        new.replace(output)
        with RecordIndex(output) as index:
            assert {path: index.record(path)["subject"] for path in index.paths()} == dict(lines)
            cats = index.matching([index_module.Condition(("subject",), "cat".__eq__)])
        assert set(map(to_path, cats)) == {path for path, noun in lines if noun == "cat"}


def test_only_new_lines_are_parsed_and_a_reader_keeps_the_file_that_it_opened(tmp_path, monkeypatch):
    dogs = [
        replace(DOG, path=f"{number}.mp4", scenes=[said("It runs.", "dog", "run", span=(0, 1))]) for number in range(9)
    ]
    output, parsed, parse = write_annotations(tmp_path / "out.jsonl", dogs[1:]), [], index_module.parse_record
    with RecordIndex(output) as earlier:
        assert len(earlier.paths()) == 8
        monkeypatch.setattr(index_module, "parse_record", lambda *line: parsed.append(line) or parse(*line))
        output.unlink()
        write_annotations(output, dogs[:-1])
        assert found(output) == found(output) == [dog.path for dog in dogs[:-1]] and len(parsed) == 1
        assert earlier.record("8.mp4")["path"] == "8.mp4"


def test_scenes_count_once_their_file_is_back(tmp_path):
    scenes = [said("It runs.", noun, "run", span=(at, at + 1)) for at, noun in enumerate(["dog", "cat"])]
    output = write_annotations(tmp_path / "out.jsonl", [replace(DOG, scenes=scenes)])
    store_path(output).rename(tmp_path / "away")
    assert found(output, subject="cat") == [] and not store_path(output).exists()
    (tmp_path / "away").rename(store_path(output))
    assert found(output, subject="cat") == ["dog.mp4"]


def test_a_damaged_or_unwritable_cache_costs_nothing_and_old_indexes_go(tmp_path, indexes, monkeypatch):
    output = write_annotations(tmp_path / "out.jsonl", [DOG])
    found(output)
    for file in indexes.iterdir():
        file.write_text("damaged" * 100)
    (old := indexes / "old.sqlite").touch()
    os.utime(old, (0, 0))
    assert found(output) == ["dog.mp4"] and not old.exists()
    monkeypatch.setenv("VIDTEXT_CACHE", str(output))  # no folder can be made in a file
    assert found(output) == ["dog.mp4"]
    assert {file.name for file in tmp_path.iterdir()} == {"out.jsonl", "out.jsonl.moments"}


def test_an_edit_in_place_while_it_is_read_is_named(tmp_path):
    output = write_annotations(tmp_path / "out.jsonl", [DOG])
    with RecordIndex(output) as index:
        index.paths()
        output.write_text(output.read_text().replace("dog.mp4", "cat.mp4"))
        with pytest.raises(InputError, match="edited while"):
            index.record("dog.mp4")
