import io
import tempfile
from dataclasses import replace

import pytest

import vidtext


def test_bytes_and_file_objects_are_described_as_their_file_is(describer, short_clip, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    expected, data = replace(describer.describe(short_clip), path=None), short_clip.read_bytes()
    with short_clip.open("rb") as file:
        assert list(describer.describe_many([data, io.BytesIO(data), file])) == [expected] * 3
        assert not file.closed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "cause"), [(b"", "is empty"), (b"<html>", "a web page"), (io.StringIO("text"), 'open it with "rb"')]
)
def test_bad_bytes_are_named(describer, source, cause):
    with pytest.raises(vidtext.VideoError, match=f"the bytes given: .*{cause}"):
        describer.describe(source)
