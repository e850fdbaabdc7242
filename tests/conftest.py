import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from videos import H264, ffmpeg

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_clip():
    return ROOT / "examples" / "cockatoo.mp4"


@pytest.fixture(scope="session")
def short_clip(example_clip, tmp_path_factory):
    """The example's first second, which is quick to decode and costs SigLIP one picture, not three."""
    path = tmp_path_factory.mktemp("short") / "cockatoo.mp4"
    ffmpeg(f"-i {{}} -an -t 1 -vf scale=480:270 {H264} {{}}", example_clip, path)
    return path


def lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def shared_data():
    """The research data sets, which are not part of the project."""
    if not (folder := ROOT.parent / "shared" / "data").is_dir():
        lacking("the research data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def photographs(shared_data):
    """Gives those of an everyday action, or one of COCO by its number, each as a clip of one frame."""
    from scripts.stills import read_stills

    stills = read_stills(shared_data)
    return lambda action: [one.images() for one in stills if one.source == action]


@pytest.fixture(scope="session")
def describer():
    import vidtext

    return vidtext.Describer()


@pytest.fixture(scope="session")
def cli():
    """Run the real command line. Whatever goes wrong, it may not print a traceback."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "vidtext", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
