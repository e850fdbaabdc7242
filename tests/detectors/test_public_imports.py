import ast
import importlib
import re
from pathlib import Path

import pytest

import vidtext

ROOT = Path(__file__).parents[2]


def documented_helpers():
    """The (module, name) pairs of the Helpers table."""
    section = (ROOT / "docs/detectors.md").read_text(encoding="utf-8").split("### Helpers")[1].split("\n#")[0]
    pairs, module = set(), None
    for module_cell, names in re.findall(r"^\| (?:`(.+?)` )?\| (`.+?`) \|", section, re.MULTILINE):
        module = module_cell or module
        pairs |= {(module, name) for name in re.findall(r"`(\w+)`", names)}
    return pairs


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((node.module, alias.name) for alias in node.names)


@pytest.mark.parametrize("folder", ["detectors", "examples/plugin"])
def test_detectors_import_only_documented_names(folder):
    used = {pair for path in (ROOT / folder).rglob("*.py") for pair in imports(path)}
    from_core = {pair for pair in used if pair[0].split(".")[0] == "vidtext"}
    public = documented_helpers() | {("vidtext", name) for name in [None, *vidtext.__all__]}
    assert from_core
    assert from_core - public == set()


def test_the_documented_helpers_exist():
    assert [pair for pair in documented_helpers() if not hasattr(importlib.import_module(pair[0]), pair[1])] == []
