"""Whether `--actors` finds the right number of actors, times them, and tells the chaser from the chased."""

import argparse
from pathlib import Path

import numpy as np

from scripts.folds import add_folds_option, describers
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.presence import VISITS
from vidtext.evaluation.feeling_data import read_annotations
from vidtext.evaluation.feeling_metrics import cwsa_f1
from vidtext.evaluation.feelings import has_roles_right

ALONE = "point"  # these clips are cropped to one person


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    arguments = parser.parse_args()
    clips = [one for one in actions.action_clips(arguments.data) if one.collection in ("interactions", "chases")]
    said = {}
    for fold, describer in enumerate(describers(arguments.folds)):
        some = [clip for clip in clips if clip.fold == fold and clip.action != ALONE]
        said |= zip(some, describer.describe_many([clip.path for clip in some], actors=True), strict=True)

    pairs = {clip: one for clip, one in said.items() if clip.collection == "interactions"}
    print(f"exactly two actors: {sum(len(one.actors) == 2 for one in pairs.values())} of {len(pairs)}")
    named = sum(
        any(done.other_id and done.verb in actions.verbs_of(clip) for actor in one.actors for done in actor.events)
        for clip, one in pairs.items()
    )
    print(f"the action is named, and done to another actor: {named} of {len(pairs)}")

    labels = {video.name: video for video in read_annotations(arguments.data / "chase" / "annotations")}
    chases = [(one.mental_states, labels[clip.path.stem]) for clip, one in said.items() if clip.collection == "chases"]
    print(
        f"chases with states for both roles: {sum(bool(states.get('object')) for states, _ in chases)} of {len(chases)}"
    )
    print(f"with the roles the right way round: {sum(has_roles_right(*chase) for chase in chases)}")
    print(f"CWSA-F1: {np.mean([cwsa_f1(states.get('all', {}), video.gold['all']).f1 for states, video in chases]):.3f}")

    visitors = describer.describe(arguments.data / "fixed-camera" / "visits.mp4", actors=True).actors
    print(f"visits at {VISITS}: {[(one.start_seconds, one.end_seconds) for one in visitors]}")


if __name__ == "__main__":
    main()
