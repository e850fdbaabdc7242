"""Trains weights/activities.stip, and prints its cross-validated accuracy on each data set."""

import argparse
from dataclasses import replace
from pathlib import Path

from scripts.paths import DATA, ROOT
from vidtext import training
from vidtext.training.clips import labelled_clips
from vidtext.training.discovery import discover_activities

OUTPUT = ROOT / "weights" / "activities.stip"
# Verb expansion needs real verbs. Weizmann's "side" is a sideways gallop, and "pjump" a jump on the spot.
WEIZMANN_VERBS = {"jack": "jump", "pjump": "jump", "side": "skip", "wave1": "wave", "wave2": "wave"}
VIDEO_OR_PERSON = r"^(.+)_\d+_\d+$|^([a-z]+)_"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA, help="a folder with msvd/ and weizmann/")
    parser.add_argument("--output", type=Path, default=OUTPUT)
    arguments = parser.parse_args()
    data = arguments.data
    captions = training.read_captions(data / "msvd" / "captions.json", data / "msvd" / "other-captions.json")
    msvd = discover_activities(data / "msvd" / "clips", captions).labels
    weizmann = {clip: WEIZMANN_VERBS.get(x, x) for clip, x in labelled_clips(data / "weizmann").items()}
    report = training.train(msvd | weizmann, arguments.output, features="stip", group_by=VIDEO_OR_PERSON, progress=True)
    for name, truth in (("MSVD", msvd), ("Weizmann", weizmann)):
        print(f"{name}\n{replace(report, truth=truth)}\n")


if __name__ == "__main__":
    main()
