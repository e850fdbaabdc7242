"""What `vidtext train` learns from five clips a label, scored on the other takes or people."""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from scripts.paths import DATA
from vidtext import training
from vidtext.evaluation.activities import score_model
from vidtext.training.clips import labelled_clips

EXAMPLES, TRIALS = 5, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    data, generator = parser.parse_args().data, random.Random(0)
    for name in ("actions/interactions", "weizmann"):
        labels, accuracies, seconds = labelled_clips(data / name), [], []
        groups = {clip: clip.name.partition("_")[0] for clip in labels}
        training.cross_validate(labels)  # fills the cache
        for _ in range(TRIALS):
            learnt = generator.sample(sorted(set(groups.values())), EXAMPLES)
            with tempfile.TemporaryDirectory() as scratch:
                model, started = Path(scratch, "model"), time.perf_counter()
                training.train({clip: labels[clip] for clip in labels if groups[clip] in learnt}, model)
                seconds.append(time.perf_counter() - started)
                others = {clip: labels[clip] for clip in labels if groups[clip] not in learnt}
                accuracies.append(score_model(model, others).accuracy)
        print(f"{name}: {np.mean(accuracies):.1%}, at least {min(accuracies):.1%}; trained in {np.mean(seconds):.1f} s")


if __name__ == "__main__":
    main()
