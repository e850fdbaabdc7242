"""Each of a reviewer's decisions is applied or reported."""

import json

import pytest
from annotation_files import exported_rows, said, write_annotations

from vidtext import InputError
from vidtext.collection.export.corrections import roles_in

EVENTS = [
    said("A man is walking.", "man", "walk", span=(0, 4.5)),
    said("A dog is swimming.", "dog", "swim", span=(4.5, 9), feels="happy"),
    said(None, "thing", None, span=(9, 12)),
]
CONTENTS = {
    "caf\u00e9.mp4": "1",
    "copy.mp4": "2",
    "dogs/pool.mp4": "3",
    "new.mp4": "4",
    "old.mp4": "4",
    "sofa.mp4": "2",
}
PRESENT = [path for path in CONTENTS if path != "old.mp4"]


@pytest.fixture
def decide(tmp_path):
    """old.mp4 was renamed, and dogs/pool.mp4 has a timeline."""
    (tmp_path / "clips" / "dogs").mkdir(parents=True)
    for path, content in CONTENTS.items():
        (tmp_path / "clips" / path).write_text(content)
    clips = [
        said("A cat is sitting.", "cat", "sit", path=path, confidence=0.1, people=0, tags={"sofa": 0.9})
        for path in CONTENTS
    ]
    clips[2] = said("A dog is swimming.", "dog", "swim", path="dogs/pool.mp4", timeline=EVENTS, duration_seconds=12)
    output = write_annotations(tmp_path / "out.jsonl", clips)
    (tmp_path / "clips" / "old.mp4").unlink()

    def decide(clips, *, column="path", **options):
        clips = clips if isinstance(clips, str) else json.dumps(clips)
        text = f'{{"format": "vidtext-decisions", "version": 1,\n"clips": {clips}}}'
        (file := tmp_path / "decisions.json").write_text(text, encoding="utf-16", newline="\r\n")
        return [row[column] for row in exported_rows(output, tmp_path, decisions=file, **options)]

    return decide


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        *((name, ["dogs/pool.mp4"]) for name in ("./dogs/pool.mp4", "dogs\\pool.mp4", " Dogs/POOL.MP4 ")),
        *((name, ["dogs/pool.mp4"]) for name in ("clips/dogs/pool.mp4", "{}/clips/dogs//pool.mp4")),
        ("cafe\u0301.mp4", ["caf\u00e9.mp4"]),
        ("sofa.mp4", ["copy.mp4", "sofa.mp4"]),
        ("old.mp4", ["new.mp4"]),
    ],
)
def test_a_drop_finds_its_clip_and_the_same_footage(decide, tmp_path, name, dropped):
    assert decide({name.format(tmp_path): {"Decision": " Dropped"}}) == [one for one in PRESENT if one not in dropped]


def test_what_passes_between_copies_and_names(decide, caplog):
    assert decide({"sofa.mp4": {"decision": "drop"}, "copy.mp4": {"decision": "keep"}}) == PRESENT[:-1]
    kept = {name: {"decision": "keep", "sentence": f"{name} sits."} for name in ("old.mp4", "sofa.mp4")}
    assert decide(kept, only_kept=True, column="sentence") == ["old.mp4 sits.", "sofa.mp4 sits."]
    decide({"sofa.mp4": {"decision": "drop"}, "gone.mp4": {"decision": "drop"}, "lost.mp4": {}})
    assert "left out copy.mp4: it has the same contents as sofa.mp4" in caplog.text
    assert "gone.mp4 is not applied" in caplog.text and "lost.mp4 is not applied" in caplog.text


@pytest.mark.parametrize(
    ("clips", "cause"),
    [
        ('{"sofa.mp4": {"descision": "drop"}}', 'sofa.mp4 has the unknown key "descision"'),
        ('{}, "sofa.mp4": {"decision": "drop"}', 'unknown key "sofa.mp4"'),
        ('{"sofa.mp4": {"decision": "drop"}}, "clips": {}', '"clips" twice'),
        ('{"sofa.mp4": {"decision": "drop", "decision": "keep"}}', '"decision" twice'),
        ('{"sofa.mp4": {"decision": "drop"}, "sofa.mp4": {"decision": "keep"}}', "sofa.mp4 is there twice"),
        ('{"sofa.mp4": {"sentence": "A."}, "./sofa.mp4": {"sentence": "B."}}', "sofa.mp4 is there twice"),
        ('{"sofa.mp4": {"decision": "maybe"}}', 'is "maybe"'),
        ('{"sofa.mp4": {"decision": false}}', "must be text"),
        ('{"sofa.mp4": {"sentence": 0}}', "must be text"),
        ('{"sofa.mp4": "drop"}', "must be an object"),
        ('{"sofa.mp4": {"events": []}}', "must be an object"),
        ('{"sofa.mp4": {"events": {"nan": "A."}}}', "its start in seconds"),
        ('{"dogs/pool.mp4": {"events": {"7": "A."}}}', r"no event starts at 7 s; the nearest starts at 9 s"),
        ('{"dogs/pool.mp4": {"events": {"4.5": "A.", "4.50": "B."}}}', "two different sentences"),
        ('{"pool.mp4": {"decision": "drop"}}', "Write dogs/pool.mp4"),
        ('{"sofa": {"decision": "drop"}}', "Write sofa.mp4"),
        ('["sofa.mp4"]', "must be an object"),
        ("{", "not the JSON"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(decide, tmp_path, clips, cause):
    with pytest.raises(InputError, match=rf"decisions\.json.*{cause}"):
        decide(clips)
    assert not (tmp_path / "rows.jsonl").exists()


def test_a_clip_given_twice_gets_both_entries(decide):
    clips = '{"new.mp4": {"decision": "keep"}, "new.mp4": {"sentence": "A lynx sits."}}'
    assert decide(clips, only_kept=True, column="sentence") == ["A lynx sits."]


@pytest.mark.parametrize(
    ("entry", "by_clip", "by_event"),
    [
        ({"sentence": "New."}, "New.", ["A man is walking.", "New."]),
        ({"events": {"4.48": "New."}}, "New.", ["A man is walking.", "New."]),
        ({"events": {"5": "New."}, "sentence": "All."}, "All.", ["A man is walking.", "New."]),
        ({"events": {"9": "New."}}, "A dog is swimming.", ["A man is walking.", "A dog is swimming.", "New."]),
    ],
)
def test_a_correction_holds_by_clip_and_by_event(decide, caplog, entry, by_clip, by_event):
    clips = {"dogs/pool.mp4": entry | {"decision": "keep"}}
    assert decide(clips, only_kept=True, column="sentence") == [by_clip]
    assert ('"New." of dogs/pool.mp4 is not applied' in caplog.text) == (by_clip != "New.")
    assert decide(clips, only_kept=True, column="sentence", by="event") == by_event


def test_filters_look_at_the_corrected_words(decide):
    clips = {"new.mp4": {"sentence": "Two women are riding a horse."}}
    for filters in ({"subject": "woman"}, {"verb": "rode", "object": "animal"}, {"people": True}):
        assert decide(clips, **filters) == ["new.mp4"]
    assert decide(clips, min_confidence=0.9) == ["new.mp4"]
    for filters in ({"subject": "cat"}, {"verb": "sit"}, {"subject": "animal"}, {"feeling": "calm"}):
        assert "new.mp4" not in decide(clips, **filters)
    assert [decide(clips, people=True, column=name) for name in ("subject", "confidence", "corrected")] == [
        [None],
        [None],
        [True],
    ]


def test_a_correction_keeps_the_tags_and_people(decide):
    clips = {"new.mp4": {"sentence": "There is a lamp."}}
    assert decide(clips, subject="lamp", tag="sofa", max_people=0, column="tags") == [["sofa"]]


@pytest.mark.parametrize(
    ("sentence", "subjects", "verb", "objects"),
    [
        ("A man is walking a dog in the park.", {"man"}, "walk", {"dog"}),
        ("A lynx sits", {"lynx"}, "sit", set()),
        ("Young men ride horses.", {"man"}, "ride", {"horse"}),
        ("She boiled the eggs.", {"woman"}, "boil", {"egg"}),
        ("A boy in a red hat is quickly climbing up a tree.", {"boy"}, "climb", {"tree"}),
        ("A cat and two dogs are sleeping on a sofa.", {"cat", "dog"}, "sleep", {"sofa"}),
        ("There is a boat on a lake.", {"boat"}, "be", {"lake"}),
        ("There\u2019s a tall building.", {"building"}, "be", set()),
        ("There are two dogs and a cat.", {"dog", "cat"}, "be", set()),
        ("There was a dog running in a park.", {"dog"}, "run", {"park"}),
        ("There is a car driving on a road.", {"car"}, "drive", {"road"}),
        ("There is a man in a hat riding a horse.", {"man"}, "ride", {"horse"}),
        ("There is a man in a building.", {"man"}, "be", {"building"}),
        ("There is.", set(), "be", set()),
        ("Snow.", {"snow"}, None, set()),
        ("…", set(), None, set()),
    ],
)
def test_the_words_of_a_corrected_sentence(sentence, subjects, verb, objects):
    found = roles_in(sentence)
    assert [{noun for noun in found[at] if " " not in noun} for at in (0, 2)] == [subjects, objects]
    assert found[1] == verb
