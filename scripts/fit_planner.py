"""Fits the planner on the stills and the labelled clips, and scores it on videos that the fit did not see."""

import argparse
import shutil
from pathlib import Path

from scripts.paths import DATA
from scripts.planner_fitting import reports
from scripts.planner_fitting.fitter import Fitter, Said
from scripts.stills import FOLDS
from vidtext.knowledge import DEFAULT_FOLDER


def cross_validate(fitter: Fitter, kept: Path | None) -> list[Said]:
    said = []
    for fold in range(FOLDS):
        weights = fitter.without(fold)
        said += fitter.describe_fold(fold, weights)
        if kept:
            weights.save(folder := shutil.copytree(DEFAULT_FOLDER, kept / str(fold), dirs_exist_ok=True))
            fitter.word_models[None].save(folder)
    return said


def write(fitter: Fitter) -> None:
    fitter.whole().save(DEFAULT_FOLDER)
    fitter.word_models[None].save(DEFAULT_FOLDER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--ablate", action="store_true", help="also score it without each group of features")
    parser.add_argument("--sentences", type=Path, help="save each clip's out-of-fold sentence, as JSON Lines")
    parser.add_argument("--folds", type=Path, help="save a knowledge folder for each fold, fitted without it")
    parser.add_argument("--write", action="store_true", help="also fit on every clip, and write the shipped weights")
    arguments = parser.parse_args()
    fitter = Fitter(arguments.data)
    if arguments.write:
        write(fitter)
    said = cross_validate(fitter, arguments.folds)
    reports.print_scores(said)
    reports.print_presence(fitter)
    if arguments.sentences:
        reports.save_sentences(said, arguments.sentences)
    if arguments.ablate:
        reports.print_ablations(fitter)


if __name__ == "__main__":
    main()
