"""Describers whose weights did not see the clips that they are measured on."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from scripts.planner_fitting.clips import Clip
from scripts.stills import FOLDS
from vidtext import Describer, Description


def add_folds_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folds", type=Path, required=True, help="from: python -m scripts.fit_planner --folds DIR")


def describers(folder: Path) -> Iterator[Describer]:
    """That for fold 0, then 1, and so on."""
    return (Describer(knowledge=folder / str(fold)) for fold in range(FOLDS))


def describe_out_of_fold(clips: Sequence[Clip], folder: Path, **options: object) -> dict[Clip, Description]:
    said = {}
    for fold, describer in enumerate(describers(folder)):
        some = [clip for clip in clips if clip.fold == fold]
        said |= zip(some, describer.describe_many([clip.path for clip in some], **options), strict=True)
    return said
