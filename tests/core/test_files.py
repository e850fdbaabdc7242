"""Writes that are whole or absent, whatever stops them."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from vidtext.core.files import atomically, scratch_folder

HOLD = """
import sys, time
from pathlib import Path
from vidtext.core.files import atomically, scratch_folder
with {} as path:
    {}
    print(path, flush=True)
    time.sleep(60)
"""


def killed_in(context, action):
    with subprocess.Popen([sys.executable, "-c", HOLD.format(context, action)], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline()
        child.kill()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_killed_writers_leave_one_partial_file_and_the_next_removes_it(tmp_path):
    target = tmp_path / "report.html"
    target.write_text("old")
    for _ in range(2):
        killed_in(f"atomically(Path({str(target)!r}))", "path.write_text('half')")
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["", "half", "old"]  # the lock is empty
    with atomically(target) as partial:
        partial.write_text("new")
    assert (names(tmp_path), target.read_text()) == (["report.html"], "new")


def test_a_new_folder_holds_nothing_of_a_killed_writers(tmp_path):
    target = tmp_path / "model"
    killed_in(f"atomically(Path({str(target)!r}))", "path.mkdir(); (path / 'half').touch()")
    with atomically(target) as partial:
        partial.mkdir()
        (partial / "whole").touch()
    assert (names(tmp_path), names(target)) == (["model"], ["whole"])


def test_writers_of_one_file_take_turns(tmp_path):
    target = tmp_path / ("n" * 250 + ".txt")
    target.write_text("0")

    def add_one(_):
        with atomically(target) as partial, partial.open("x") as file:
            file.write(str(int(target.read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(400)))
    assert (names(tmp_path), target.read_text()) == ([target.name], "400")


def test_an_error_names_the_target_only_if_it_is_about_the_target(tmp_path):
    target = tmp_path / "out"
    with pytest.raises(OSError) as full, atomically(target):
        raise OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(OSError) as missing, atomically(target):
        (tmp_path / "input").read_bytes()
    assert (full.value.filename, missing.value.filename) == (str(target), str(tmp_path / "input"))
    assert names(tmp_path) == []


def test_scratch_folders_are_apart_and_a_killed_runs_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path))
    killed_in("scratch_folder()", "(path / 'half').touch()")
    with scratch_folder() as first:
        (first / "mine").touch()
        with scratch_folder() as second:
            assert (names(first), names(second)) == (["mine"], [])
    assert names(tmp_path / "scratch") == []
