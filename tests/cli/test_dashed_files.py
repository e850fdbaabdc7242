"""A file whose name starts with a dash needs no quoting."""

import click
import pytest

from vidtext.cli.describe import command


@pytest.fixture(autouse=True)
def dashed_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("-h.mp4", "-labels.txt", "--json"):
        (tmp_path / name).touch()


def test_clips_keep_their_order_and_options_their_values():
    args = ["a.mp4", "--labels", "-labels.txt", "-h.mp4", "--json", "--start=2", "b.mp4", "--", "-gone.mp4"]
    params = command.make_context("describe", args).params
    assert params["clips"] == ("a.mp4", "-h.mp4", "b.mp4", "-gone.mp4")
    assert (params["labels"], params["as_json"], params["start_seconds"]) == ("-labels.txt", True, 2)


@pytest.mark.parametrize(("option", "error"), [("--jsno", "No such option"), ("--labels", "requires an argument")])
def test_a_wrong_option_is_still_refused(option, error):
    with pytest.raises(click.UsageError, match=error):
        command.make_context("describe", ["-h.mp4", option])
