"""The clips that are labelled with an action, and which verbs name each."""

import re
from pathlib import Path

from scripts.stills import FOLDS
from vidtext.video import find_clips

from .clips import Clip

FIGHTING = {"attack", "beat", "box", "fight", "hit", "kick", "punch", "push", "slap", "struggle", "wrestle"}
FALLING = {"collapse", "fall", "trip"}
PURSUING = {"chase", "flee", "follow", "pursue"}
# A folder that is not here is named by its own verb.
VERBS = {
    "handshake": {"shake"}, "jack": {"jump"}, "pjump": {"jump"}, "side": {"jump", "skip"}, "wave1": {"wave"},
    "wave2": {"wave"}, "videos": {"chase"},
}  # fmt: skip
OTHER = "other"
EVENTS = FIGHTING | FALLING | PURSUING | {"hug", "point", "shake", "skip", "jump", "wave"}  # none is in an "other"
FIGHTS_OF_A_FOLD = 30  # neighbouring numbers are often from one video
FOLDERS = {
    "interactions": "actions/interactions", "fights": "actions/fights", "falls": "actions/falls",
    "weizmann": "weizmann", "chases": "chase/videos",
}  # fmt: skip


def action_clips(data: Path) -> list[Clip]:
    clips = []
    for name, folder in FOLDERS.items():
        paths = list(find_clips(data / folder))
        groups = [_group(path, name) for path in paths]
        folds = {group: number % FOLDS for number, group in enumerate(sorted(set(groups)))}
        clips += (
            Clip(path, name, folds[group], action=path.parent.name) for path, group in zip(paths, groups, strict=True)
        )
    return clips


def verbs_of(clip: Clip) -> set[str]:
    return set() if clip.action == OTHER else VERBS.get(clip.action, {clip.action})


def allows(clip: Clip, verb: str) -> bool:
    head = verb.split()[0]
    return head not in EVENTS if clip.action == OTHER else head in verbs_of(clip)


def _group(path: Path, collection: str) -> int | str:
    """The person, take or video."""
    if collection == "weizmann":
        return path.stem.partition("_")[0]
    number = int(re.search(r"\d+", path.stem)[0])
    return (number - 1) // FIGHTS_OF_A_FOLD if collection == "fights" else number
