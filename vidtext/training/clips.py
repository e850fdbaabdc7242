"""Finds labelled clips, and deals them into folds for cross-validation."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from vidtext.core.errors import InputError
from vidtext.video import find_clips

log = logging.getLogger(__name__)

MIN_CLIPS_PER_LABEL = 2  # one to learn from and one to test on
MIN_VIDEOS_PER_CLUSTER = 9
FOLDS = 5
MAX_GROUPS_LEFT_OUT_SINGLY = 25
NAME_PREFIX = r"^[^_]+"
SOURCE_VIDEO = r"^(.+?)(?:_\d+_\d+)?$"  # VIDEO_START_END names a part of a longer video


def labelled_clips(folder: Path) -> dict[Path, str]:
    """Each clip under FOLDER/LABEL/, with its label."""
    parts = {clip: clip.relative_to(folder).parts for clip in find_clips(folder)}
    if not parts:
        raise InputError(f"{folder}: holds no clips; lay them out as {folder / 'LABEL' / 'clip.mp4'}")
    if loose := [clip for clip in parts if len(parts[clip]) == 1]:
        raise InputError(f"{loose[0]}: has no label; move it to {folder / 'LABEL'}, or give captions")
    labels = {clip: names[0] for clip, names in parts.items()}
    for unused in sorted(set(folder.glob("[!._]*/")) - {folder / label for label in labels.values()}):
        log.warning("%s: holds no clips, so it is not a label", unused)
    return labels


def check_enough(labels: Mapping[Path, str], expected: Sequence[str] = ()) -> None:
    """`expected` names labels that must still be there, though all their clips may have been unreadable."""
    counts = Counter(dict.fromkeys(expected, 0))
    counts.update(labels.values())
    if len(counts) < 2:
        raise InputError(f"training needs two labels or more, and the clips have only: {', '.join(counts)}")
    if few := [f"{label} has {count}" for label, count in counts.items() if count < MIN_CLIPS_PER_LABEL]:
        raise InputError(f"too few clips: each label needs {MIN_CLIPS_PER_LABEL}, and {', '.join(few)}")


def make_folds(labels: Mapping[Path, str], group_by: str | None) -> tuple[np.ndarray, str]:
    """Each clip's fold, and the method in words. Clips of one group are always held out together.

    `group_by` is a regular expression that finds the group in a file's stem. Without it, the start of the
    names is the group if it recurs across labels, as in PERSON_ACTION.avi; else parts of one video are.
    """
    pattern = group_by or (NAME_PREFIX if _prefixes_recur(labels) else SOURCE_VIDEO)
    groups = [_group(clip, pattern) for clip in labels]
    if pattern == SOURCE_VIDEO:  # a name that marks no part is its own group, even if another folder has it
        groups = [str(clip) if name == clip.stem else name for clip, name in zip(labels, groups, strict=True)]
    names, numbers = np.unique(groups, return_inverse=True)
    if pattern != SOURCE_VIDEO and len(names) <= MAX_GROUPS_LEFT_OUT_SINGLY:
        folds, method = numbers, f"leaving out one of {len(names)} groups at a time ({', '.join(names)})"
    else:
        # Dealing the groups in order of label spreads each label evenly over the folds.
        label_of_group = dict(zip(numbers, labels.values(), strict=True))
        order = sorted(label_of_group, key=lambda number: (label_of_group[number], number))
        folds = np.argsort(order)[numbers] % FOLDS
        method = f"in {len(set(folds))} folds" + (f" of {len(names)} groups" * (len(names) < len(labels)))
    classes = np.array(list(labels.values()))
    if any(len(set(classes[folds != fold])) < 2 for fold in set(folds)):
        raise InputError(
            f"cannot cross-validate {method}: fewer than two labels are left to learn from; "
            "add clips from other sources, or group them another way"
        )
    return folds, method


def _prefixes_recur(labels: Mapping[Path, str]) -> bool:
    labels_of_prefix = defaultdict(set)
    for clip, label in labels.items():
        prefix, _, rest = clip.stem.partition("_")
        if not (prefix and rest):
            return False
        labels_of_prefix[prefix].add(label)
    return len(labels_of_prefix) >= 3 and all(len(found) > 1 for found in labels_of_prefix.values())


def _group(clip: Path, pattern: str) -> str:
    try:
        match = re.search(pattern, clip.stem, re.DOTALL)
    except re.error as error:
        raise InputError(f"the group pattern {pattern} is not a regular expression: {error}") from error
    if match is None:
        raise InputError(f"{clip}: the group pattern {pattern} finds nothing in its name")
    return match[match.lastindex or 0]
