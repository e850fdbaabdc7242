import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from moving_shapes import shape_frames, write_clip
from random_weights import with_random_ssd

EXAMPLES = Path(__file__).parent.parent / "examples"


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("examples") / "clip.mp4", shape_frames("shake"))


def test_an_object_with_detect(short_clip):
    assert re.fullmatch(r".*person.* rid.* motorbike.*\n", python(EXAMPLES / "detector_object.py", short_clip))


def test_module_and_attribute(cli):
    result = cli("detect", "cockatoo.mp4", "--end", 3, "--json", "--detector", "frame_change:FrameChange", cwd=EXAMPLES)
    (evidence,) = json.loads(result.stdout)["evidence"]
    assert evidence["label"] == "move"
    assert evidence["probability"] > 0.5


def test_an_entry_point(cli, clip, tmp_path):
    source = shutil.copytree(EXAMPLES / "plugin", tmp_path / "plugin")
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    installed = os.environ | {"PYTHONPATH": str(next(tmp_path.glob("*.whl")))}
    result = cli("detect", clip, "--json", "--detector", "snow:0", env=installed)
    evidence = json.loads(result.stdout)["evidence"]
    assert evidence[0]["label"] == "snow"
    assert evidence[0]["probability"] > 0.99


def test_own_labels(short_clip):
    assert "sulphur-crested cockatoo" in python(EXAMPLES / "own_labels.py", short_clip)


def test_training(shared_data, tmp_path):
    for action, label in (("wave2", "waving"), ("bend", "bending")):
        (tmp_path / label).mkdir()
        for person in ("daria", "denis", "eli"):
            shutil.copy(shared_data / "weizmann" / action / f"{person}_{action}.avi", tmp_path / label)
    new_clip = shared_data / "weizmann" / "wave2" / "ido_wave2.avi"
    lines = python(EXAMPLES / "train_activities.py", tmp_path, tmp_path / "model", new_clip).splitlines()
    assert any(line.startswith("accuracy 100.0% (6 of 6)") for line in lines)
    assert "waving" in lines[-1]


def test_torchvision(clip, tmp_path):
    output = python(EXAMPLES / "torchvision_model.py", clip, env=with_random_ssd(tmp_path))
    assert re.fullmatch(r"([a-z ]+ [01]\.\d\d\n){1,5}", output)


def test_ultralytics(clip, tmp_path):
    from vidtext_detectors.boxes.ultralytics_models import load_ultralytics

    model = load_ultralytics().YOLO("yolo11n.yaml")
    model.model.names = dict.fromkeys(range(80), "fork_lift")
    model.save(tmp_path / "mine.pt")
    assert python(EXAMPLES / "ultralytics_model.py", clip, tmp_path / "mine.pt").startswith("fork lift 0.")
