"""Fits the learnt planner on the labelled clips, and scores it on videos that the fit did not see.

With no option, it cross-validates on the development videos, in folds by source video.
"""

import argparse
import shutil
from pathlib import Path

from threadpoolctl import threadpool_limits

from scripts.paths import DATA
from scripts.planner_fitting import reports
from scripts.planner_fitting.clips import FOLDS
from scripts.planner_fitting.fitter import Fitter, Said
from vidtext.knowledge import DEFAULT_FOLDER


def cross_validate(fitter: Fitter, kept: Path | None) -> list[Said]:
    development = [clip for clip in fitter.clips if not clip.is_reserved]
    said = []
    for fold in range(FOLDS):
        weights = fitter.fit([clip for clip in development if clip.fold != fold])
        said += fitter.describe([clip for clip in development if clip.fold == fold and clip.captions], weights)
        if kept:
            weights.save(shutil.copytree(DEFAULT_FOLDER, kept / str(fold), dirs_exist_ok=True))
    return said


def describe_reserved(fitter: Fitter) -> list[Said]:
    weights = fitter.fit([clip for clip in fitter.clips if not clip.is_reserved])
    return fitter.describe([clip for clip in fitter.clips if clip.is_reserved], weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--ablate", action="store_true", help="score it without each group of features")
    parser.add_argument("--reserved", action="store_true", help="also score the fifth that development never sees")
    parser.add_argument("--sentences", type=Path, help="save each clip's out-of-fold sentence, as JSON Lines")
    parser.add_argument("--folds", type=Path, help="save a knowledge folder for each fold, fitted without it")
    parser.add_argument("--write", action="store_true", help="fit on every clip, and write weights/planner.*")
    arguments = parser.parse_args()
    fitter = Fitter(arguments.data)
    with threadpool_limits(1):  # so that the weights do not depend on the number of cores
        if arguments.write:
            fitter.fit(fitter.clips, whole=True).save(DEFAULT_FOLDER)
        elif arguments.ablate:
            reports.print_ablations(fitter)
        else:
            said = cross_validate(fitter, arguments.folds) + (describe_reserved(fitter) if arguments.reserved else [])
            reports.print_scores(said)
            reports.print_presence(fitter)
            if arguments.sentences:
                reports.save_sentences(said, arguments.sentences)


if __name__ == "__main__":
    main()
