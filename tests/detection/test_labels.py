from dataclasses import replace

import pytest

from vidtext import Describer, InputError
from vidtext.detection.labels import MAX_LABELS, read_labels
from vidtext.knowledge import Knowledge

LEXICON = Knowledge().lexicon


def read(tmp_path, content):
    (tmp_path / "labels.txt").write_bytes(content)
    return [(item.label.lower(), item.kind) for item in read_labels(tmp_path / "labels.txt", LEXICON).values()]


@pytest.mark.parametrize(
    "content",
    [
        b"frying pan\nwelding pipes\n",
        b"\xef\xbb\xbfFrying Pan\r\n\r\nWELDING_PIPES",
        b"# mine\n- frying pan\n- welding pipes\n- frying pan\n",
        b"Activities:\n# Objects\n1. frying pan # the big one\n## Activities\n* welding pipes",
        b"1 frying pan\n2 welding pipes\n",
        b"0 frying pan\n1 welding pipes\n",
        b"Objects\n1 frying pan\n\nActivities\n1 welding pipes\n",
        b"Object\nfrying pan\nActivity\nwelding pipes\n",
        b"7\tfrying pan\n(9) welding pipes\n",
        b"01_frying_pan\n2.welding pipes\n",
        b"Labels\nobject: frying pan\nActivity: welding pipes\n",
        b'Objects:\r"frying pan",\rActivities:\rwelding pipes\r',
    ],
)
def test_files_as_people_type_them(tmp_path, content):
    assert read(tmp_path, content) == [("frying pan", "object"), ("welding pipes", "activity")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n\n", "no labels"),
        (b"cat\ncat, dog\n", "line 2"),
        (b"My favourites:\ncat", "line 1"),
        (b"1 point shot\n2 point shot\n3 point shot", "line 1: the number in '1 point shot' could be a list's"),
        (b"1 cat\n2 dog\n18 wheeler", "line 1: the number"),
        (b"boxes\nlabels\ntape", "line 2: 'labels' could be a title or a label"),
        ("caf\xe9".encode("latin-1"), "not UTF-8"),
        (b"\n".join(b"thing %d" % number for number in range(MAX_LABELS + 1)), "more than"),
    ],
    ids=["empty", "two on a line", "title", "series", "half numbered", "title or label", "latin-1", "too many"],
)
def test_an_unclear_file_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=f"labels.txt.*{message}"):
        read(tmp_path, content)


def test_nouns_that_look_like_verbs_are_nouns(tmp_path):
    assert "activity" not in dict(read(tmp_path, b"ring\nswing\nbuilding\nceiling fan")).values()


@pytest.mark.parametrize("prefix", ["", "- ", "{}. ", "{} ", "object: "])
@pytest.mark.parametrize(
    "labels",
    [
        ["18 wheeler", "360 flip", "3 point shot"],
        ["2 wheeler", "3 wheeler", "4 wheeler"],
        ["1.5 litre bottle", "3d printer", "7-up"],
        ["place", "label", "object", "scene", "activity", "noun", "verb"],
    ],
)
def test_labels_are_kept_whole(tmp_path, labels, prefix):
    content = "\n".join(prefix.format(number) + label for number, label in enumerate(labels, start=1))
    assert [label for label, _ in read(tmp_path, content.encode())] == labels


def test_a_first_line_that_could_be_a_header_is_kept_and_named(tmp_path, caplog):
    assert [label for label, _ in read(tmp_path, b"label\ncat")] == ["label", "cat"]
    assert "line 1: 'label' is taken as a label" in caplog.text


class Nothing:
    def detect(self, frames):
        return []


@pytest.mark.parametrize(
    ("lines", "sentence"),
    [
        (["18 wheeler", "turning"], "An 18 wheeler is turning."),
        (["18-wheeler", "turning"], "An 18-wheeler is turning."),
        (["three wheeler", "turning"], "A three wheeler is turning."),
        (["two dogs", "running"], "Two dogs are running."),
        (["activity: 360 flip"], "A person is doing a 360 flip."),
        (["activity: 360 flips"], "A person is doing 360 flips."),
        (["activity: 3 point shot"], "A person is doing a 3 point shot."),
        (["activity: 3-point shot"], "A person is doing a 3-point shot."),
        (["driving an 18 wheeler"], "A person is driving an 18 wheeler."),
        (["activity: 1-walk"], "A person is walking."),
    ],
)
def test_a_number_reaches_the_sentence(lines, sentence):
    *nouns, activity = read_labels(lines, LEXICON).values()
    evidence = [*nouns, replace(activity, subject=nouns[0].label if nouns else None)]
    assert Describer([Nothing()]).interpret(evidence).sentence == sentence
