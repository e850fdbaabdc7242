import pytest

from vidtext import InputError
from vidtext.knowledge import Knowledge
from vidtext.labels import MAX_LABELS, read_labels

LEXICON = Knowledge().lexicon


def read(tmp_path, content):
    (tmp_path / "labels.txt").write_bytes(content)
    return [(item.label.lower(), item.kind) for item in read_labels(tmp_path / "labels.txt", LEXICON)]


@pytest.mark.parametrize(
    "content",
    [
        b"frying pan\nwelding pipes\n",
        b"\xef\xbb\xbfFrying Pan\r\n\r\nWELDING_PIPES",
        b"# mine\n- frying pan\n- welding pipes\n- frying pan\n",
        b"Activities:\n# Objects\n1. frying pan # the big one\n## Activities\n* welding pipes",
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
        ("caf\xe9".encode("latin-1"), "not UTF-8"),
        (b"\n".join(b"thing %d" % number for number in range(MAX_LABELS + 1)), "more than"),
    ],
    ids=["empty", "two on a line", "title", "latin-1", "too many"],
)
def test_an_unclear_file_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=f"labels.txt.*{message}"):
        read(tmp_path, content)


def test_nouns_that_look_like_verbs_are_nouns(tmp_path):
    assert "activity" not in dict(read(tmp_path, b"ring\nswing\nbuilding\nceiling fan")).values()
