"""The benchmarks and scripts are too slow to run here, so this checks that each can start."""

import importlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for folder in ("benchmarks", "scripts")
    for path in sorted((ROOT / folder).rglob("[!_]*.py"))
}
SHARED_CODE = {
    "benchmarks.annotation_copies",
    "benchmarks.browsing",
    "benchmarks.footage",
    "benchmarks.measuring",
    "benchmarks.peer_llama",
    "benchmarks.speed.stip_reference",
    *(f"scripts.{name}" for name in ("caching", "entailment", "folds", "paths", "reading")),
    *(f"scripts.{name}" for name in ("sentence_scores", "still_boxes", "stills")),
    *(name for name in SOURCES if name.startswith("scripts.planner_fitting.")),
}
PROGRAMS = sorted(SOURCES.keys() - SHARED_CODE)
PROGRAM_NAME = r"(?:benchmarks|scripts)(?:\.\w+)+"


@pytest.mark.parametrize("name", PROGRAMS)
def test_importing_runs_nothing_and_main_shows_help(name, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [name, "--help"])
    module = importlib.import_module(name)
    assert capsys.readouterr().out == ""
    with pytest.raises(SystemExit) as stopped:
        module.main()
    assert stopped.value.code == 0
    assert " ".join(module.__doc__.split()[:3]) in capsys.readouterr().out


def test_none_imports_from_the_tests():
    forbidden = {"tests", *(path.stem for path in (ROOT / "tests" / "helpers").glob("*.py"))}
    for name, source in SOURCES.items():
        assert not forbidden.intersection(re.findall(r"^\s*(?:from|import) (\w+)", source, re.MULTILINE)), name
        assert "sys.path" not in source, name


def test_the_readme_lists_every_program_and_the_docs_name_no_other():
    assert set(re.findall(PROGRAM_NAME, (ROOT / "benchmarks" / "README.md").read_text("utf-8"))) == set(PROGRAMS)
    for page in (ROOT / "docs").glob("*.md"):
        assert set(re.findall(f"-m ({PROGRAM_NAME})", page.read_text("utf-8"))) <= set(PROGRAMS), page.name
