"""The default against `--thorough`, on every labelled clip: sentences, actions, feelings, and the count of cuts."""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.quality.actions import pursuit_in_top_three, verbs
from scripts.folds import add_folds_option, describe_out_of_fold
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.clips import CAPTION_SETS, Clip, captioned_clips
from scripts.planner_fitting.reports import PURSUIT
from scripts.sentence_scores import score_sentences
from scripts.tune_feelings import HOSTILE_OR_AFRAID
from vidtext import Description
from vidtext.evaluation.feeling_data import read_annotations
from vidtext.evaluation.feeling_metrics import cwsa_f1
from vidtext.models.siglip import Encoder


def leader(said: Description) -> str | None:
    states = said.mental_states.get("all")
    return max(states, key=states.get) if states else None


def figures(said: dict[Clip, Description], data: Path) -> dict[str, str]:
    def of(collection: str, action: str | None = None) -> list[Clip]:
        return [clip for clip in said if clip.collection == collection and action in (None, clip.action)]

    def count(clips: list[Clip], test: Callable[[Clip], object]) -> str:
        return f"{sum(bool(test(clip)) for clip in clips)} of {len(clips)}"

    rows = {}
    for name in CAPTION_SETS:
        clips = of(name)
        scores = score_sentences([said[clip].sentence for clip in clips], [clip.captions for clip in clips])
        encoders = Counter(one.encoder == Encoder.name for clip in clips for one in said[clip].embeddings)
        rows[f"{name}: entailed, picks its clip, CIDEr"] = (
            f"{scores.entailed:.1%}, {scores.picks:.1%}, {scores.cider:.1f}"
        )
        rows[f"{name}: frames, windows a clip"] = (
            f"{encoders[True] / len(clips):.2f}, {encoders[False] / len(clips):.2f}"
        )
    calm = [clip for clip in said if clip.captions and not PURSUIT.search(" ".join(clip.captions))]
    rows["invented pursuits"] = count(calm, lambda clip: PURSUIT.search(said[clip].sentence or ""))
    for name in ("interactions", "weizmann"):
        rows[f"{name}: named"] = count(of(name), lambda clip: verbs(said[clip]) & actions.verbs_of(clip))
    for action in ("fight", actions.OTHER):
        clips = of("fights", action)
        rows[f"{action}: a fight is said"] = count(clips, lambda clip: verbs(said[clip]) & actions.FIGHTING)
        rows[f"{action}: hostile or afraid leads"] = count(clips, lambda clip: leader(said[clip]) in HOSTILE_OR_AFRAID)
    for action in ("fall", actions.OTHER):
        rows[f"{action}: a fall is said"] = count(of("falls", action), lambda clip: verbs(said[clip]) & actions.FALLING)
    rows["chases: a pursuit in the top three"] = count(of("chases"), lambda clip: pursuit_in_top_three(said[clip]))
    gold = {video.name: video.gold["all"] for video in read_annotations(data / "chase" / "annotations")}
    scores = [cwsa_f1(said[clip].mental_states.get("all", {}), gold[clip.path.stem]).f1 for clip in of("chases")]
    rows["chases: CWSA-F1"] = f"{np.mean(scores):.3f}"
    leaders = Counter(filter(None, (leader(said[clip]) for clip in of("msrvtt"))))
    rows["msrvtt: the commonest leading state"] = "{}, {} of {}".format(*leaders.most_common(1)[0], leaders.total())
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    arguments = parser.parse_args()
    clips = captioned_clips(arguments.data) + actions.action_clips(arguments.data)
    quick, thorough = (describe_out_of_fold(clips, arguments.folds, thorough=one) for one in (False, True))
    print("| | default | --thorough |\n|---|---|---|")
    theirs = figures(thorough, arguments.data)
    for name, ours in figures(quick, arguments.data).items():
        print(f"| {name} | {ours} | {theirs[name]} |")
    facts = [(quick[clip].video, thorough[clip].video) for clip in clips if clip.collection in ("msvd", "chases")]
    errors = np.array([abs(ours.cuts - theirs.cuts) for ours, theirs in facts])
    motion = np.corrcoef([[one.motion for one in pair] for pair in facts], rowvar=False)[0, 1]
    print(f"\nOf {len(facts)} MSVD clips and chases, {sum(errors == 0)} agree in cuts, {sum(errors <= 1)} within one")
    print(f"Their motion correlates by {motion:.2f}")


if __name__ == "__main__":
    main()
