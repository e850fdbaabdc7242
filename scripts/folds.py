"""Describers whose weights did not see the clips that they are measured on."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from scripts.planner_fitting.clips import FOLDS
from vidtext import Describer


def add_folds_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folds", type=Path, required=True, help="from: python -m scripts.fit_planner --folds DIR")


def describers(folder: Path) -> Iterator[Describer]:
    """That for fold 0, then 1, and so on."""
    return (Describer(knowledge=folder / str(fold)) for fold in range(FOLDS))
