"""`vidtext annotate`, through the command line and real worker processes."""

import csv
import json
import math
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ray_cluster import two_nodes
from scripted_detector import COLOURS
from videos import H264, ffmpeg

import vidtext
from vidtext.collection.annotate.clips import gather
from vidtext.collection.export import captions, clip_table
from vidtext.collection.store.moments import MomentStore
from vidtext.collection.store.records import clips_folder, read_records
from vidtext.knowledge import DEFAULT_FOLDER

SCRIPTED = ("--detector", "scripted_detector:Scripted")


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    for name, colour in COLOURS.items():
        ffmpeg(
            f"-f lavfi -i color={colour}:s=64x48:d=2:r=5,drawbox=20:20:20:20:white:fill {H264} {name}.mp4",
            cwd=folder,
        )
    return folder


class Job:
    """A folder of clips, and the command that annotates it."""

    def __init__(self, folder, stock, cli):
        self.folder, self._stock, self._cli = folder, stock, cli
        self.clips, self.output = folder / "clips", folder / "out.jsonl"

    def add(self, order, *names):
        for name in names:
            (self.clips / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self._stock / f"{order}.mp4", self.clips / name)

    def arguments(self, *more):
        return ["annotate", self.clips, "-o", self.output, *SCRIPTED, *more]

    def run(self, *more, status=0, **options):
        result = self._cli(*self.arguments(*more), **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        return result.stderr

    @contextmanager
    def held_at_a_cat(self, *more, **options):
        (self.folder / "hold-cats").touch()
        command = [sys.executable, "-m", "vidtext", *map(str, self.arguments(*more))]
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0, **options) as run:
            try:
                wait_until(lambda: "cat" in self.orders() or run.poll() is not None)
                assert run.poll() is None, run.stderr.read()
                yield run
            finally:
                self.release_cats()
                run.kill()

    def release_cats(self):
        (self.folder / "hold-cats").unlink(missing_ok=True)

    def calls(self):
        log = self.folder / "calls"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def orders(self):
        return [order for order, *_ in self.calls()]

    def records(self):
        """Strictly: every line parses, and no clip is there twice."""
        records = [json.loads(line, parse_constant=pytest.fail) for line in self.output.read_text().splitlines()]
        assert len({record["path"] for record in records}) == len(records)
        return {record["path"]: record for record in records}

    def subjects(self):
        return {path: record["subject"] for path, record in self.records().items()}


@pytest.fixture
def job(tmp_path, stock, cli, monkeypatch):
    monkeypatch.setenv("SCRIPTED_FOLDER", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "helpers"), prepend=os.pathsep)
    return Job(tmp_path, stock, cli)


def wait_until(condition):
    while not condition():  # pytest-timeout bounds this
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_real_models_give_what_describe_gives(cli, describer, example_clip, tmp_path):
    shutil.copy(example_clip, tmp_path / "bird.mp4")
    ffmpeg(f"-f lavfi -i color=black:d=2 {H264} black.mp4", cwd=tmp_path)
    result = cli("annotate", tmp_path, "-o", tmp_path / "out.jsonl", "--end", 4)
    assert result.returncode == 0, result.stderr
    assert "1 described, 1 with nothing to see" in result.stderr
    bird, black = read_records(tmp_path / "out.jsonl")
    described = describer.describe(example_clip, end_seconds=4).to_dict() | {"path": "bird.mp4"}
    assert bird["sentence"] and {name: bird[name] for name in described} == json.loads(json.dumps(described))
    assert black["sentence"] is None
    with MomentStore(tmp_path / "out.jsonl") as store:
        assert store.encoders()["bird.mp4"] and store.thumbnails("bird.mp4")


def test_a_folder_is_keyed_by_relative_path_and_can_be_moved(job):
    job.add("dog", "a/clip.mp4", "-dash.MP4", "caf\udce9\n猫.mp4", "Walk [a1B2].f137.mp4")
    job.add("cat", "b/clip.mp4", "._hidden.mp4", "clip.mp4.part")
    (job.clips / "Walk [a1B2].info.json").write_text('{"id": "a1B2", "title": "Walk 🐕"}', "utf-8-sig")
    (job.clips / "a/clip.info.json").write_text('{"id": ')
    (job.clips / "a/loop").symlink_to(job.clips)
    assert "5 clips in" in job.run()
    records = job.records()
    assert list(records) == [
        "-dash.MP4",
        "Walk [a1B2].f137.mp4",
        "a/clip.mp4",
        "b/clip.mp4",
        "caf\udce9\n猫.mp4",
    ]
    assert [record["subject"] for record in records.values()] == ["dog", "dog", "dog", "cat", "dog"]
    assert [records["Walk [a1B2].f137.mp4"][name] for name in ("video_id", "title")] == ["a1B2", "Walk 🐕"]
    assert "clip.info.json cannot be read" in records["a/clip.mp4"]["warnings"][0]

    old, job.clips = job.clips, job.folder / "copied"
    shutil.copytree(old, job.clips, symlinks=True, copy_function=shutil.copy)  # with new times
    shutil.rmtree(old)
    assert "5 done before" in job.run()
    assert len(job.calls()) == 5
    assert all((clips_folder(job.output, record) / path).is_file() for path, record in job.records().items())


def test_the_walk_takes_camera_files_and_counts_what_it_leaves(job):
    job.add("dog", "phone.mp4", "Keys [a1].f137.mp4", "no suffix", "phone.temp.mp4", "next.mp4.part", ".hidden/a.mp4")
    job.add("dog", "#recycle/a.mp4", "#snapshot/a.mp4", "@Recycle/a.mp4", "$Recycle.Bin/a.mp4")
    for arguments in [
        "-i phone.mp4 -r 25 -c:v mpeg2video -f vob MOV001.MOD",
        "-i phone.mp4 -c copy -f h264 channel1.264",
        "-i phone.mp4 -c:v mjpeg -f mjpeg webcam.mjpeg",
        "-i phone.mp4 -frames:v 1 photo.jpg",
        "-f lavfi -i sine=d=1 Keys.f251.webm",
        "-f lavfi -i sine=d=1 song.webm",
    ]:
        ffmpeg(arguments, cwd=job.clips)
    (job.clips / "go.mod").write_text("module example\n")
    assert (
        "6 described. Passed over: 4 bins, snapshots or system folders; 2 files that are not videos; "
        "2 files with only sound; 2 unfinished downloads; 1 hidden file or folder."
    ) in job.run()
    videos = ["Keys [a1].f137.mp4", "MOV001.MOD", "channel1.264", "no suffix", "phone.mp4", "webcam.mjpeg"]
    assert job.subjects() == dict.fromkeys(videos, "dog")
    assert gather(job.clips / "MOV001.MOD").keys == ["MOV001.MOD"]
    job.clips, job.output = job.clips / "song.webm", job.folder / "named.jsonl"
    assert "only sound" in job.run(status=1)  # asked for by name, it is a failure


@pytest.mark.parametrize("form", ["-c:v mpeg4 -f m4v", "-s 176x144 -f h263", "-s 720x576 -pix_fmt yuv420p -f dv"])
def test_other_data_with_a_start_code_inside_is_no_clip(tmp_path, form):
    stream = ffmpeg(f"-f lavfi -i testsrc=d=1:r=25 {form} -")
    (tmp_path / "camera.bin").write_bytes(stream)
    (tmp_path / "program.bin").write_bytes(b"\x7fELF" + stream)
    assert gather(tmp_path).keys == ["camera.bin"]


def test_a_bad_file_costs_only_itself_and_is_tried_again(job):
    job.add("dog", "a.mp4", "d.mp4", "z.mp4")
    for order in ("hang", "crash", "raise"):
        job.add(order, f"{order}.mp4")
    (job.clips / "empty.mp4").touch()
    os.mkfifo(job.clips / "pipe.mp4")
    (job.clips / "link.mp4").symlink_to("link.mp4")
    assert "3 described, 6 failed" in job.run("--timeout", 5, status=1)
    causes = {"hang": "no progress for 5 s", "crash": "Segmentation fault", "raise": "out of luck"}
    for name, cause in (causes | {"empty": "empty", "pipe": "pipe", "link": "symbolic"}).items():
        path, found = job.records()[f"{name}.mp4"]["error"].split(": ", 1)
        assert path == f"{name}.mp4" and cause in found
    assert not any(is_running(pid) for _, pid, _ in job.calls())

    job.add("cat", "hang.mp4", "crash.mp4", "raise.mp4", "empty.mp4")
    (job.clips / "pipe.mp4").unlink()
    (job.clips / "link.mp4").unlink()
    assert "4 described, 3 done before" in job.run()
    assert sorted(job.subjects().values()) == ["cat"] * 4 + ["dog"] * 3


def test_a_new_name_gives_one_row_and_a_new_unicode_form_one_record(job):
    job.add("dog", "caf\u00e9.mp4")
    job.add("cat", "old.mp4")
    job.run()
    (job.clips / "caf\u00e9.mp4").rename(job.clips / "cafe\u0301.mp4")
    (job.clips / "old.mp4").rename(job.clips / "new.mp4")
    job.run("--csv", table := job.folder / "out.csv")
    assert list(job.records()) == ["cafe\u0301.mp4", "new.mp4", "old.mp4"]
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [row["path"] for row in rows] == ["cafe\u0301.mp4", "new.mp4"]


def test_only_new_and_changed_clips_are_done_again(job):
    job.add("dog", "same.mp4", "touched.mp4", "changed.mp4", "deleted.mp4")
    job.run()
    (job.clips / "touched.mp4").touch()
    (job.clips / "deleted.mp4").unlink()
    job.add("cat", "changed.mp4", "new.mp4")
    job.run()
    assert job.orders() == ["dog"] * 4 + ["cat"] * 2
    assert job.subjects() == {"changed.mp4": "cat", "new.mp4": "cat"} | dict.fromkeys(
        ["deleted.mp4", "same.mp4", "touched.mp4"], "dog"
    )

    finished = job.output.read_bytes()
    job.output.write_bytes(b"\xef\xbb\xbf" + finished.replace(b"\n", b"\r\n\r\n").rstrip())  # saved by an editor
    job.run()
    assert (job.output.read_bytes(), len(job.calls())) == (finished, 6)
    job.output.write_bytes(finished[:-40])
    job.run()
    assert (job.output.read_bytes(), len(job.calls())) == (finished, 7)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on(job, ending):
    job.add("dog", "a.mp4", "b.mp4", "d.mp4")
    job.add("cat", "c.mp4")
    with job.held_at_a_cat("--workers", 1) as run:
        wait_until(lambda: job.output.read_text().count("\n") == 2)
        assert "another `vidtext annotate` is writing it" in job.run(status=1)
        (os.killpg if ending == signal.SIGINT else os.kill)(run.pid, ending)
        messages = run.communicate()[1]
        wait_until(lambda: not is_running(job.calls()[-1][1]))
    assert "Traceback" not in messages
    assert ending == signal.SIGKILL or (run.returncode, "the same command will go on" in messages) == (
        130,
        True,
    )
    job.run()
    assert job.subjects() == {"a.mp4": "dog", "b.mp4": "dog", "c.mp4": "cat", "d.mp4": "dog"}
    assert job.orders().count("dog") == 3


def make_old(job, **note):
    """As if another release, with other weights of its own, had made the records."""
    old = [
        item | {"subject": "old", "annotation": item["annotation"] | {"release": "0.0.1", "weights": "0" * 16} | note}
        for item in job.records().values()
    ]
    job.output.write_text("".join(f"{json.dumps(item)}\n" for item in old))


def test_an_upgrade_keeps_the_records_and_redo_loses_none_though_killed(job):
    job.add("dog", "a.mp4", "b.mp4", "gone.mp4")
    job.add("cat", "c.mp4")
    job.run()
    make_old(job)
    (job.clips / "gone.mp4").unlink()
    (job.clips / "a.mp4").touch()  # its line is rewritten, and must stay the old release's
    job.add("dog", "new.mp4")
    messages = job.run()
    assert "3 clips keep the records" in messages and messages.count("--redo") == 1
    before = dict.fromkeys(["a.mp4", "b.mp4", "c.mp4", "gone.mp4"], "old") | {"new.mp4": "dog"}
    assert job.subjects() == before

    (job.folder / "calls").unlink()
    with job.held_at_a_cat("--redo", "--workers", 1) as run:
        redone = job.folder / ".out.jsonl.redone"
        wait_until(lambda: redone.exists() and redone.read_text().count("\n") == 2)
        run.kill()
    assert job.subjects() == before
    assert "1 described, 3 done before" in job.run("--redo")
    assert job.subjects() == before | {"a.mp4": "dog", "b.mp4": "dog", "c.mp4": "cat"}
    assert "--redo" not in job.run() and not redone.exists()


def test_a_redo_that_fails_keeps_the_old_record(job, monkeypatch):
    job.add("dog", "a.mp4")
    job.run()
    make_old(job)
    monkeypatch.setenv("SCRIPTED_FOLDER", str(job.folder / "absent"))  # the detector now raises
    assert "1 failed" in job.run("--redo", status=1)
    assert job.subjects() == {"a.mp4": "old"}


def test_a_users_own_weights_are_no_upgrade(job):
    job.add("dog", "a.mp4")
    job.run()
    make_old(job, shipped_weights=False)
    assert "Give the same --knowledge" in job.run("--redo", status=1)


def test_a_progress_callback_is_no_option_of_a_run(tmp_path):
    (tmp_path / "a.mp4").touch()
    with pytest.raises(TypeError, match="on_progress"):
        next(vidtext.annotate(tmp_path, on_progress=print))


def test_an_endless_end_is_no_end(job):
    job.add("dog", "a.mp4")
    job.run("--end", "inf")
    options = job.records()["a.mp4"]["annotation"]["options"]
    make_old(job, options=options | {"end_seconds": math.inf})  # as the first release noted it
    assert list(vidtext.annotate(job.clips, job.output, detectors=[SCRIPTED[1]], end_seconds=math.inf)) == []
    assert job.records()["a.mp4"]["annotation"]["options"] == options == {"detectors": [SCRIPTED[1]]}


def test_a_closed_stderr_stops_nothing(job):
    job.add("cat", "a.mp4")
    job.add("dog", "b.mp4")
    with job.held_at_a_cat("--workers", 1) as run:
        run.stderr.close()
        job.release_cats()
        assert run.wait() == 0
    job.add("dog", "c.mp4")
    job.run(preexec_fn=lambda: os.close(2))
    assert job.subjects() == {"a.mp4": "cat", "b.mp4": "dog", "c.mp4": "dog"}


def test_the_output_under_windows_rules(job, monkeypatch):
    """The clips are on another drive, and an open file cannot be replaced. A search has it open at first."""
    job.add("dog", "a.mp4")
    job.run()
    replace, refusals = os.replace, []

    def replace_unless_open(source, target):
        if {str(source), str(target)} & {file.path for file in psutil.Process().open_files()}:
            refusals.append(PermissionError(13, "Access is denied", str(source)))
            refusals[-1].winerror = 5
            search.close()
            raise refusals[-1]
        replace(source, target)

    def no_way(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with job.output.open() as search, monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_open)
        patch.setattr(os.path, "relpath", no_way)
        assert list(vidtext.annotate(job.clips, job.output, detectors=[SCRIPTED[1]])) == []
        vidtext.write_report(job.output, job.folder / "report.html")
    assert len(refusals) == 1
    assert job.records()["a.mp4"]["annotation"]["folder"] == str(job.clips)
    assert (job.clips / "a.mp4").as_uri() in (job.folder / "report.html").read_text()


def test_a_killed_worker_costs_nothing(job):
    job.add("cat", "a.mp4")
    with job.held_at_a_cat() as run:
        os.kill(int(job.calls()[0][1]), signal.SIGKILL)
        job.release_cats()
        assert run.wait() == 0
    assert job.subjects() == {"a.mp4": "cat"}


def test_a_full_disk_loses_nothing(job):
    job.add("dog", *(f"{number}{'x' * 200}.mp4" for number in range(3)))
    job.run()
    first, *_ = finished = job.output.read_text().splitlines()
    # A long title takes the output past the store's size, so that the limit falls in the middle of a line.
    padded = json.dumps(json.loads(first) | {"title": "x" * 500_000})
    job.output.write_text(f"{padded}\n")
    limit = (len(padded) + 100,) * 2
    messages = job.run(status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert f"cannot write {job.output}" in messages
    job.run()
    assert job.output.read_text().splitlines() == [padded, *finished[1:]]


def test_resuming_something_else_is_refused_with_the_reason(job):
    job.add("dog", "a.mp4")
    labels = job.folder / "labels.txt"
    labels.write_text("forklift\n")
    options = ("--detector", "siglip", "--labels", labels)
    job.run(*options)
    finished = job.output.read_bytes()
    assert "--end was not given and is now 1" in job.run(*options, "--end", 1, status=1)
    knowledge = Path(shutil.copytree(DEFAULT_FOLDER, job.folder / "knowledge"))
    assert "1 done before" in job.run(*options, "--knowledge", knowledge)
    with (knowledge / "manifest.json").open("a") as manifest:
        manifest.write("\n")
    assert "other weights" in job.run(*options, "--knowledge", knowledge, status=1)
    job.clips = job.folder / "others"
    job.add("cat", "a.mp4")
    assert "is about other clips" in job.run(*options, status=1)
    labels.write_text("crane\n")
    assert "--labels was" in job.run(*options, status=1)
    assert job.output.read_bytes() == finished


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"my notes", "not vidtext's output"),
        (b"\0" * 100, "not vidtext's output"),
        (b'{"path": "a.mp4", "text": "mine"}\n', "not vidtext's output"),
        (b'{"schema": 1, "path": "a.mp4", "sentence": null, "error": null}\n', "not from `vidtext annotate`"),
        (b'{"schema": 99, "path": "a.mp4"}\n', "newer vidtext"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(job, content, reason):
    job.add("dog", "a.mp4")
    job.output.write_bytes(content)
    with pytest.raises(vidtext.InputError, match=reason):
        list(vidtext.annotate(job.clips, job.output))
    assert job.output.read_bytes() == content
    assert not list(job.folder.glob("out.jsonl?*"))


def test_a_worker_that_cannot_start_ends_the_run_with_the_cause(job):
    job.add("dog", "a.mp4", "b.mp4")
    assert "no_such_module" in job.run("--detector", "no_such_module:Detector", status=1)
    assert job.records() == {}


def test_exports_follow_the_records_and_spare_the_users_work(job):
    job.add("dog", "=a.mp4", "sub/b.mp4", "edited.mp4", "mine.mp4", "mine.mkv")
    (job.clips / "mine.txt").write_text("Written by hand.")
    exports = ("--csv", table := job.folder / "out.csv", "--captions", job.clips)
    assert "3 captions in" in job.run(*exports)
    (job.clips / "edited.txt").write_text("Corrected.")
    job.add("cat", "sub/b.mp4", "edited.mp4")
    assert "2 captions, such as" in job.run(*exports)
    sentences = {path: record["sentence"] for path, record in job.records().items()}
    assert "cat" in sentences["sub/b.mp4"]
    assert {file.stem: file.read_text() for file in job.clips.rglob("*.txt")} == {
        "=a": sentences["=a.mp4"],
        "b": sentences["sub/b.mp4"],
        "edited": "Corrected.",
        "mine": "Written by hand.",
    }
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [row["sentence"] for row in rows] == list(sentences.values())
    assert rows[0]["path"] == "'=a.mp4"
    table.write_text(edited := table.read_text().replace("cat", "lynx"))
    assert "not as vidtext left it" in job.run(*exports, status=1)
    assert table.read_text() == edited


def test_captions_spare_deleted_folders_and_outlast_a_long_name(job):
    job.add("dog", "deleted/a.mp4", f"{'x' * 252}.ts", "z.mp4")
    job.run()
    shutil.rmtree(job.clips / "deleted")
    messages = job.run("--captions", job.clips)
    assert "its name is too long" in messages and "1 captions in" in messages
    assert {path.name for path in job.clips.iterdir()} == {f"{'x' * 252}.ts", "z.mp4", "z.txt"}


@pytest.mark.parametrize("name", ["renamed.jsonl", "moved/out.jsonl"])
def test_exports_go_on_after_the_output_is_renamed(job, name):
    job.add("dog", "a.mp4", "b.mp4", "c.mp4")
    exports = ("--csv", table := job.folder / "out.csv", "--captions", job.clips)
    job.run(*exports)
    job.add("cat", "a.mp4")
    if name == "renamed.jsonl":
        job.run()  # the exports are now behind the records
    for suffix in ("", ".moments"):
        os.renames(f"{job.output}{suffix}", job.folder / f"{name}{suffix}")
    job.output = job.folder / name
    assert "3 captions in" in job.run(*exports)
    assert "cat" in (job.clips / "a.txt").read_text() and "cat" in table.read_text().splitlines()[1]


@pytest.mark.parametrize(
    ("option", "name"), [("-o", "x.parquet"), ("-o", "x.JSON"), ("-o", "x.jsonl.gz"), ("--csv", "x.xlsx")]
)
def test_a_name_that_promises_another_format_is_refused(job, option, name):
    job.add("dog", "a.mp4")
    assert f"here, not {Path(name).suffix.lower()}" in job.run(option, job.folder / name, status=1)
    assert list(job.folder.iterdir()) == [job.clips]


def record(path, **fields):
    return {
        "schema": 1,
        "path": path,
        "sentence": "A dog.",
        "error": None,
        "annotation": {"folder": "."},
    } | fields


@given(st.text(' \t\r\n=+-@;,"a猫'))
def test_no_title_becomes_a_formula_or_a_row(tmp_path_factory, title):
    folder = tmp_path_factory.mktemp("csv")
    (folder / "out.jsonl").write_text(json.dumps(record("a.mp4", title=title)))
    clip_table.write(folder / "out.jsonl", folder / "out.csv")
    lines = (folder / "out.csv").read_text("utf-8-sig").splitlines()
    assert len(lines) == 2
    for delimiter in ",;":
        cells = list(csv.reader(lines, delimiter=delimiter))[1]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_captions_stay_inside_their_folder(tmp_path):
    for name in ("a.mp4", "b.mp4"):
        (tmp_path / name).write_text("video")
    (tmp_path / "out.jsonl").write_text(
        "\n".join(json.dumps(record(path)) for path in (f"{tmp_path}/a.mp4", f"../{tmp_path.name}/b.mp4"))
    )
    assert captions.write(tmp_path / "out.jsonl", tmp_path / "captions").startswith("2 captions")
    assert len(list((tmp_path / "captions").rglob("*.txt"))) == 2


@given(st.data())
def test_a_file_cut_anywhere_gives_its_whole_records(tmp_path_factory, data):
    records = [record(f"{number}.mp4") for number in range(3)]
    content = "".join(f"{json.dumps(item)}\n" for item in records).encode()
    kept = data.draw(st.integers(0, len(content)))
    (path := tmp_path_factory.mktemp("cut") / "out.jsonl").write_bytes(content[:kept])
    assert list(read_records(path)) == records[: content[: kept + 1].count(b"\n")]


@pytest.mark.parametrize(
    "listed",
    [
        "clips/a.mp4\nclips/sub\n",
        '\ufeffMy clips\r\n\r\n"clips/a.mp4" \r\n./clips/sub/b.mp4\r\n{}/clips/a.mp4',
    ],
)
def test_a_list_of_paths_as_people_write_it(job, listed):
    job.add("dog", "a.mp4", "sub/b.mp4", "unlisted.mp4")
    (job.folder / "list.txt").write_text(listed.format(job.folder), newline="")
    assert gather(job.folder / "list.txt")[:2] == (job.folder, ["clips/a.mp4", "clips/sub/b.mp4"])


def test_a_list_on_standard_input_with_a_csv_output(job, cli):
    job.add("dog", "a.mp4")
    result = cli("annotate", "-", "-o", "../out.csv", *SCRIPTED, input="a.mp4\ngone.mp4\n", cwd=job.clips)
    assert result.returncode == 1
    assert job.subjects() == {"a.mp4": "dog", "gone.mp4": None}
    assert "gone.mp4: no such file" in (job.folder / "out.csv").read_text()


def test_the_python_stream_is_lazy_and_takes_detector_objects(job):
    from scripted_detector import Scripted

    class Local(Scripted):  # no worker could import this
        pass

    job.add("dog", *(f"{number}.mp4" for number in range(9)))
    stream = vidtext.annotate(job.clips, job.output, detectors=[Local()], workers=1)
    assert not job.output.exists()
    first = next(stream)
    assert job.subjects() == {first.path: first.subject} and first.subject == "dog"
    stream.close()
    assert len(job.calls()) <= 2 and not is_running(job.calls()[0][1])
    assert len(list(vidtext.annotate(job.clips, job.output, detectors=[Local()]))) == 8


def test_ray_gives_the_same_file_though_a_node_is_killed(job):
    job.add("dog", *(f"{number}.mp4" for number in range(12)))
    job.add("cat", "5-cat.mp4")
    job.add("crash", "crash.mp4")
    job.run(status=1)
    local = job.output.read_text()
    job.output.write_text(local.splitlines(keepends=True)[0])  # Ray goes on from a local run
    (job.folder / "calls").unlink()
    with (
        two_nodes(os.environ) as (address, environment),
        job.held_at_a_cat("--ray", address, env=environment) as run,
    ):
        wait_until(lambda: job.orders().count("crash") == 2 and job.orders().count("dog") >= 6)
        nodes = {psutil.Process(int(ray_worker)).parent() for _, _, ray_worker in job.calls()}
        assert [node.name() for node in nodes] == ["raylet"] * 2
        (busy,) = (psutil.Process(int(ray_worker)) for order, _, ray_worker in job.calls() if order == "cat")
        # The command itself is attached to the head, so that node loses only its worker.
        (other,) = (node for node in nodes if "--head" not in node.cmdline())
        for process in {busy, other}:
            process.kill()
        wait_until(lambda: job.orders().count("cat") == 2)
        job.release_cats()
        assert "12 described, 1 done before, 1 failed" in run.communicate()[1]
    assert job.output.read_text() == local
    assert not any(is_running(pid) for _, pid, _ in job.calls())


def test_an_absent_cluster_is_named(job):
    job.add("dog", "a.mp4")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        assert f"cannot join a Ray cluster at {address}" in job.run("--ray", address, status=1)
