"""Reads the crowd's annotations of the mental-state paper's videos."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from vidtext.core.description import Distribution
from vidtext.core.errors import InputError
from vidtext.feelings.index import ROLES
from vidtext.mining.corpus import read_lines

ACTOR_TYPES = ("policeman", "child", "person", "object")


@dataclass(frozen=True)
class Annotation:
    name: str
    activity: str
    tags: dict[str, list[str]]  # what the crowd saw, by subject, object and settings
    gold: dict[str, Distribution]  # by subject, object and all

    def actors(self, roles: Collection[str] = ROLES) -> list[str]:
        """As in the paper, "person" is dropped beside a child or a policeman."""
        seen = [kind for kind in ACTOR_TYPES if any(kind in self.tags[role] for role in roles)]
        return [kind for kind in seen if kind != "person" or seen[0] == "person"] or ["person"]


def read_annotations(folder: Path) -> list[Annotation]:
    if not (paths := sorted(folder.glob("*.xml"))):
        raise InputError(f"{folder}: no annotations (*.xml) are there")
    return [_read_annotation(path) for path in paths]


def read_seed_states(path: Path) -> list[str]:
    if not (states := list(dict.fromkeys(line.strip().lower() for line in read_lines(path)))):
        raise InputError(f"{path}: no states; it should list one adjective a line")
    return states


def _read_annotation(path: Path) -> Annotation:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not XML ({error})") from error

    def words(role: str, kind: str) -> list[str]:
        found = root.iterfind(f"object[@role='{role.title()}']/attribute[@type='{kind}']")
        return [word.strip().lower() for item in found for word in (item.text or "").split(",") if word.strip()]

    states = {role: Counter(words(role, "Mental")) for role in ROLES}
    states["all"] = states["subject"] + states["object"]
    if not (states["all"] and root.get("activity")):
        raise InputError(f"{path}: it must name an activity, and give Mental words for its Subject or Object")
    return Annotation(
        path.stem,
        root.attrib["activity"],
        {role: words(role, "Detection") for role in (*ROLES, "settings")},
        {role: {word: count / found.total() for word, count in found.items()} for role, found in states.items()},
    )
