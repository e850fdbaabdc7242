"""How much the mental states add to `describe`, and how their cost grows with the number of readings."""

import argparse
import time
from itertools import product
from pathlib import Path
from unittest.mock import patch

import vidtext
from scripts.paths import DATA
from vidtext.core.clause import Hypothesis, Triple
from vidtext.feelings import Feelings
from vidtext.knowledge import Knowledge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=DATA / "chase" / "videos", help="a folder of clips")
    arguments = parser.parse_args()
    knowledge = Knowledge()
    verbs = list(knowledge.lexicon.verbs)  # `describe` reads the lexicon anyway
    start = time.perf_counter()
    feelings = Feelings(knowledge)
    feelings.infer(Triple("man", "run"))
    print(f"loading: {1000 * (time.perf_counter() - start):.0f} ms")

    describer, clips, inferring, infer = vidtext.Describer(), sorted(arguments.folder.iterdir()), [], Feelings.infer
    describer.describe(clips[0])

    def timed(*arguments):
        start = time.perf_counter()
        result = infer(*arguments)
        inferring.append(time.perf_counter() - start)
        return result

    with patch.object(Feelings, "infer", timed):
        start = time.perf_counter()
        for clip in clips[1:]:
            describer.describe(clip)
        total = time.perf_counter() - start
    share, each_ms = sum(inferring) / (total - sum(inferring)), 1000 / len(clips[1:])
    print(f"describe: {total * each_ms:.0f} ms a clip; states: {sum(inferring) * each_ms:.1f} ms, +{share:.1%}")

    for count in (200, 2000):
        triples = [Triple(actor, verb, None, "dog") for verb, actor in product(verbs, ("man", "boy"))][:count]
        start = time.perf_counter()
        feelings.infer(triples[0], [Hypothesis(triple, 1 / count) for triple in triples])
        print(f"{count} readings never met before: {1000 * (time.perf_counter() - start):.1f} ms")


if __name__ == "__main__":
    main()
