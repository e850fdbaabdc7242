"""Writes that are whole or absent, whatever stops them."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext.core.files import atomically, fitting_name, scratch_folder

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
    assert sorted(path.read_text() for path in tmp_path.rglob("*") if path.is_file()) == ["", "half", "old"]  # a lock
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


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_and_is_private_meanwhile(tmp_path, mode):
    (target := tmp_path / "out").touch()
    target.chmod(mode)
    group = 1234 if os.geteuid() == 0 else max([os.getgid(), *os.getgroups()])
    os.chown(target, -1, group)
    with atomically(target) as partial:
        partial.write_text("new")
        assert partial.parent.stat().st_mode & 0o077 == 0
    assert (target.stat().st_mode & 0o777, target.stat().st_gid, target.read_text()) == (mode, group, "new")


def test_a_folder_with_files_is_replaced_only_when_asked(tmp_path):
    (target := tmp_path / "out").mkdir(0o700)

    def write(name, **options):
        with atomically(target, **options) as partial:
            (partial / name).mkdir(parents=True)
            (partial / name / "file").touch()

    write("first")
    with pytest.raises(OSError, match="not empty"):
        write("second")
    assert (names(target), target.stat().st_mode & 0o777) == (["first"], 0o700)
    write("second", refill=True)
    assert (names(tmp_path), names(target), names(target / "second")) == (["out"], ["second"], ["file"])


@given(st.text("a猫😀", max_size=300))
def test_names_that_are_cut_short_stay_apart(stem):
    first, second = (fitting_name(stem + last, ".eaf") for last in "12")
    assert first != second and first.endswith(".eaf") and len(first.encode()) <= 255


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
