import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_clip():
    return ROOT / "examples" / "cockatoo.mp4"


@pytest.fixture(scope="session")
def shared_data():
    """The research data sets, which are not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs the research data in {folder}")
        pytest.skip("needs the research data in ../shared/data")
    return folder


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
