import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_describes_a_clip_away_from_the_checkout(short_clip, tmp_path):
    # Tests running beside this one write and rename files in __pycache__.
    generated = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=generated)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*-py3-none-any.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    assert {name.split("/")[0] for name in packed if "dist-info" not in name} == {
        "vidtext",
        "vidtext_detectors",
        "vidtext_weights",
    }
    files = (path for path in (source / "vidtext").rglob("*") if path.is_file())
    assert {path.relative_to(source).as_posix() for path in files} <= packed

    # -S leaves out the hook by which an editable install finds the checkout.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])}
    command = [sys.executable, "-S", "-m", "vidtext", "describe", "--json", short_clip]
    record = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert record["subject"] in ("bird", "cockatoo", "parrot")
    assert record["mental_states"]["subject"]
