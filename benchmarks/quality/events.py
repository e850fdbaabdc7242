"""Whether the timeline changes when what happens does: on visits, one person's actions, and edited videos."""

import argparse
import random
import subprocess
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.quality.timeline import join
from scripts.folds import add_folds_option, describers
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.clips import captioned_clips
from scripts.planner_fitting.presence import VISITS, VISITS_FOLD
from vidtext import Describer
from vidtext.video import Video

TRIALS_A_PERSON, PAIRS_A_FOLD = 3, 2


def print_visits(describer: Describer, data: Path) -> None:
    events = describer.timeline(data / "fixed-camera" / "visits.mp4")
    runs = [list(run) for nobody, run in groupby(events, lambda event: event.nobody) if not nobody]
    print("visits:", [(run[0].start_seconds, run[-1].end_seconds) for run in runs], "; labelled", VISITS)


def count_joined_actions(describer: Describer, clips: list, scratch: Path, generator: random.Random) -> list[int]:
    """The events in videos of five actions by one person, each with another verb."""
    counts = []
    for _, own in groupby(sorted(clips, key=lambda clip: clip.path.name), lambda clip: clip.path.stem.split("_")[0]):
        own = list(own)
        for _ in range(TRIALS_A_PERSON):
            by_verb = {min(actions.verbs_of(clip)): clip.path for clip in generator.sample(own, len(own))}
            join(generator.sample(list(by_verb.values()), 5), scratch / "joined.mp4", "scale=180:144,setsar=1,fps=25")
            counts.append(len(list(describer.timeline(scratch / "joined.mp4"))))
    return counts


def check_edited(describer: Describer, folder: Path) -> dict[str, bool]:
    """Each file of shared/edited-videos against the clips as they were before the edit."""
    first, second = (describer.describe(folder / f"{name}.mp4") for name in ("first", "second"))
    lexicon, verdicts = describer.knowledge.lexicon, {}

    def gist(said) -> tuple:
        return said.subject and lexicon.everyday_kind(said.subject), said.verb

    for path in sorted(folder.glob("two/*")):
        seconds, events = float(path.stem.rpartition("-")[2]), list(describer.timeline(path))
        changes = [event for event in events[1:] if abs(event.start_seconds - seconds) <= 1]
        verdicts[f"two/{path.name}: changes on time"] = bool(changes) and events[0].sentence != events[-1].sentence
        verdicts[f"two/{path.name}: just two events"] = len(events) == 2
    for path in sorted(folder.glob("one/*")):
        said, events = describer.describe(path), [event for event in describer.timeline(path) if not event.nobody]
        verdicts[f"one/{path.name}: same subject"] = gist(said)[0] == gist(first)[0]
        verdicts[f"one/{path.name}: same verb"] = said.verb == first.verb
        verdicts[f"one/{path.name}: one event with an actor"] = len(events) == 1
    title = describer.describe(folder / "nobody" / "title.mp4")
    return verdicts | {"nobody/title.mp4": title.nobody and not title.state_reasons and bool(second.sentence)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--seed", type=int, default=1, help="for the choice of clips; thresholds were set on 0")
    add_folds_option(parser)
    arguments = parser.parse_args()
    data, generator = arguments.data, random.Random(arguments.seed)
    weizmann = [clip for clip in actions.action_clips(data) if clip.collection == "weizmann"]
    msvd = [clip for clip in captioned_clips(data) if clip.collection == "msvd" and not clip.is_reserved]
    counts, passed = [], Counter()
    for fold, describer in enumerate(describers(arguments.folds)):
        if fold == VISITS_FOLD:
            print_visits(describer, data)
        long_enough = [clip.path for clip in msvd if clip.fold == fold and Video(clip.path).duration_seconds >= 6]
        chosen = generator.sample(long_enough, 2 * PAIRS_A_FOLD)
        with tempfile.TemporaryDirectory() as scratch:
            own = [clip for clip in weizmann if clip.fold == fold]
            counts += count_joined_actions(describer, own, Path(scratch), generator)
            for pair in zip(chosen[::2], chosen[1::2], strict=True):
                subprocess.run(["bash", data.parent / "edited-videos", *pair, scratch], check=True)
                passed.update(check_edited(describer, Path(scratch)))
    print(f"five actions joined: four events or more in {sum(np.array(counts) >= 4)} of {len(counts)}: {counts}")
    for check, count in passed.items():
        print(f"| {check} | {int(count)} of {(fold + 1) * PAIRS_A_FOLD} |")


if __name__ == "__main__":
    main()
