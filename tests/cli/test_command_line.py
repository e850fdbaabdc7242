"""What every command shares: its streams, its options, and how it ends."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pysubs2
import pytest

VIDTEXT = [sys.executable, "-m", "vidtext"]
DETECTOR = """
import vidtext
def find(frames):
    print("detectors may print: 犬")
    yield vidtext.Evidence("dog", "object", 0.9)
    yield vidtext.Evidence("run", "activity", 0.9)
"""


@pytest.fixture
def detector(tmp_path):
    (tmp_path / "dogs.py").write_text(DETECTOR, encoding="utf-8")
    return ["--detector", f"{tmp_path / 'dogs.py'}:find"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "name is empty"),
        ("  ", "name is empty"),
        ("stip:", "names no model"),
        ("folder", "folder: is a folder, not a model file"),
        ("notes.txt", "notes.txt: not a model"),
        ("n" * 300, "no detector is called"),
    ],
    ids=lambda value: value[:20],
)
def test_a_detector_that_is_none_is_refused(cli, short_clip, tmp_path, name, message):
    (tmp_path / "folder").mkdir()
    (tmp_path / "notes.txt").write_text("a note")
    result = cli("describe", short_clip, "--detector", name, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize("option", ["--start=nan", "--end=nan", "--start=inf", "--end=-inf", "--start=-0:01"])
def test_a_time_that_is_none_is_refused(cli, short_clip, detector, option):
    result = cli("describe", short_clip, *detector, option)
    assert result.returncode != 0 and result.stdout == ""
    assert "is not a time" in result.stderr or "it must be" in result.stderr


def test_an_infinite_end_is_no_end(cli, short_clip, detector):
    plain, endless = (cli("describe", short_clip, "--json", *detector, *more) for more in ([], ["--end", "inf"]))
    assert json.loads(plain.stdout)["subject"] == "dog"
    assert endless.stdout == plain.stdout


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_subtitles_hold_the_clips_sentence_and_times(cli, short_clip, detector, format):
    result = cli("describe", short_clip, *detector, "--format", format)
    (cue,) = pysubs2.SSAFile.from_string(result.stdout, format)
    assert (result.returncode, cue.start, cue.end) == (0, 0, 1000)
    assert "dog" in cue.text
    assert result.stdout.startswith("WEBVTT") == (format == "vtt")


@pytest.mark.parametrize("stderr", ["closed", "broken", "read-only"])
def test_results_come_whatever_happens_to_stderr(short_clip, detector, stderr):
    reader, writer = os.pipe()
    os.close(reader)
    with open(os.devnull) as read_only:  # noqa: PTH123
        options = {
            "closed": {"preexec_fn": lambda: os.close(2)},
            "broken": {"stderr": writer},
            "read-only": {"stderr": read_only},
        }[stderr]
        command = [*VIDTEXT, "describe", "absent.mp4", short_clip, *detector]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    os.close(writer)
    name, sentence = result.stdout.splitlines()[0].split(": ")
    assert (result.returncode, name) == (1, str(short_clip))
    assert "dog" in sentence


def test_names_are_escaped_where_the_encoding_lacks_them(cli, short_clip, detector, tmp_path):
    (tmp_path / "é犬.mp4").symlink_to(short_clip)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = cli("describe", "é犬.mp4", "猫.mp4", *detector, cwd=tmp_path, env=environment, encoding="cp1252")
    name, sentence = result.stdout.splitlines()[0].split(": ")
    assert name == "é\\u72ac.mp4" and "dog" in sentence
    assert "error: \\u732b.mp4" in result.stderr


@pytest.mark.parametrize("arguments", ["--help", "feel --activity hug", "feel --activity hug --json"])
def test_no_room_for_the_results_names_stdout(tmp_path, arguments):
    with (tmp_path / "out").open("w") as out:
        result = subprocess.run(
            [*VIDTEXT, *arguments.split()],
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        )
    assert (result.returncode, result.stderr) == (1, "vidtext: error: standard output: File too large\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_device_that_refuses_even_empty_writes_is_an_error(unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*VIDTEXT, "--help"], stdout=full, stderr=subprocess.PIPE, text=True, env=environment)
    assert (result.returncode, result.stderr) == (1, "vidtext: error: standard output: No space left on device\n")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_mine_leaves_nothing_beside_its_output(tmp_path, how):
    work, scratch = tmp_path / "work", tmp_path / "cache" / "scratch"
    work.mkdir()
    (work / "corpus.txt").write_text("A man rides a horse.\n" * 20)
    environment = os.environ | {"VIDTEXT_CACHE": str(scratch.parent)}
    with subprocess.Popen([*VIDTEXT, "mine", "corpus.txt", "-o", "own"], cwd=work, env=environment) as mining:
        while not (scratch / "0" / "manifest.json").exists():
            assert mining.poll() is None
            time.sleep(0.005)
        mining.send_signal(how)
    assert [path.name for path in work.iterdir()] == ["corpus.txt"]
    if how == signal.SIGTERM:
        assert (mining.returncode, list(scratch.iterdir())) == (143, [])
