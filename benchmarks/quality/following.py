"""How often going after or running from someone is among the top three sentences, in chases and in other clips."""

import argparse
import re
from pathlib import Path

from benchmarks.measuring import DATA
from vidtext import Describer
from vidtext.evaluation.captions import read_captioned_clips
from vidtext.video import find_clips

PURSUIT = re.compile(r"\b(chas(e|es|ing)|follow(s|ing)?|flee(s|ing)?|pursu(e|es|ing)|run(s|ning) (after|away))\b")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA, help="a folder with chase/ and msvd/")
    parser.add_argument("--detectors", nargs="+", default=[])
    arguments = parser.parse_args()
    data, describer = arguments.data, Describer(arguments.detectors)
    captions = read_captioned_clips(data / "msvd")
    groups = {
        "chases": find_clips(data / "chase/videos"),
        "MSVD clips where no caption has one": [
            clip for clip in captions if not PURSUIT.search(" ".join(captions[clip]))
        ],
    }
    for name, clips in groups.items():
        found = [
            Path(said.path).stem
            for said in describer.describe_many(clips)
            if any(PURSUIT.search(one.sentence or "") for one in (said, *said.alternatives[:2]))
        ]
        print(f"{name}: {len(found)} of {len(clips)}: {' '.join(found)}")


if __name__ == "__main__":
    main()
