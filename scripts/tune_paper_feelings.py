"""Scores the paper's models' global numbers on the four pilot videos. It reads no test annotation."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from scripts.paths import DATA
from vidtext.evaluation.feeling_data import Annotation, read_annotations, read_seed_states
from vidtext.evaluation.feeling_metrics import cwsa_f1
from vidtext.evaluation.feelings import States, from_tuples
from vidtext.feelings import Feelings, paper
from vidtext.knowledge import Knowledge

GAMMAS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA / "chase", help="the chase data set")
    arguments = parser.parse_args()
    data = arguments.data
    pilot, knowledge = read_annotations(data / "pilot"), Knowledge()
    feelings = Feelings(knowledge)

    def show(name: str, answerers: dict[float, Callable[[Annotation], States]]) -> None:
        scores = {
            value: np.mean([cwsa_f1(answer(video)["all"], video.gold["all"]).f1 for video in pilot])
            for value, answer in answerers.items()
        }
        listed = "  ".join(f"{value}: {score:.3f}" for value, score in scores.items())
        print(f"{name}: best {max(scores, key=scores.__getitem__)}    {listed}")

    models = paper.PaperModels(knowledge, feelings.names, read_seed_states(data / "states-adjectives.txt"))
    for name in (name for name in paper.GAMMAS if name not in ("unif", "freq")):
        show(
            f"{name} gamma",
            {gamma: partial(from_tuples, models.build(name, gamma=gamma)) for gamma in GAMMAS},
        )
    show(
        "vec lambda",
        {x: partial(from_tuples, models.build("vec", vec_lambda=x)) for x in (0, 0.25, 0.5, 0.75, 1)},
    )


if __name__ == "__main__":
    main()
