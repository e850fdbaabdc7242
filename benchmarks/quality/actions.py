"""How often the sentence names a labelled action, and how often it makes up a fight, a fall or a pursuit."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from scripts.folds import add_folds_option, describe_out_of_fold
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.clips import Clip, captioned_clips
from scripts.planner_fitting.reports import PURSUIT
from vidtext import Description


def verbs(said: Description) -> set[str]:
    return {one.verb.split()[0] for one in said.timeline or [said] if one.verb}


def pursuit_in_top_three(said: Description) -> bool:
    return any(PURSUIT.search(one.sentence or "") for one in (said, *said.alternatives[:2]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    arguments = parser.parse_args()
    clips = actions.action_clips(arguments.data)
    calm = [clip for clip in captioned_clips(arguments.data) if not PURSUIT.search(" ".join(clip.captions))]
    calm = [clip for clip in calm if not clip.is_reserved]
    said = describe_out_of_fold([one for one in clips + calm if one.collection != "falls"], arguments.folds)
    said |= describe_out_of_fold([one for one in clips if one.collection == "falls"], arguments.folds, timeline=True)

    def row(name: str, some: Iterable[Clip], test: Callable[[Clip], object]) -> None:
        verdicts = [bool(test(clip)) for clip in some]
        print(f"| {name} | {sum(verdicts)} of {len(verdicts)} | {sum(verdicts) / len(verdicts):.1%} |")

    def of(collection: str, *, other: bool = False) -> list[Clip]:
        return [one for one in clips if one.collection == collection and (one.action == actions.OTHER) == other]

    print("| clips | | |\n|---|---|---|")
    for name in ("interactions", "weizmann"):
        row(f"{name}: named", of(name), lambda clip: verbs(said[clip]) & actions.verbs_of(clip))
    for name, named in (("fights", actions.FIGHTING), ("falls", actions.FALLING)):
        row(f"{name}: named", of(name), lambda clip, named=named: verbs(said[clip]) & named)
        row(
            f"{name}: made up in the other clips",
            of(name, other=True),
            lambda clip, named=named: verbs(said[clip]) & named,
        )
        everyday = [clip for clip in calm if not any(verb[:4] in " ".join(clip.captions) for verb in named)]
        row(f"{name}: made up in captioned clips", everyday, lambda clip, named=named: verbs(said[clip]) & named)
    row("chases: a pursuit in the top three", of("chases"), lambda clip: pursuit_in_top_three(said[clip]))
    row("captioned clips with none: in the top three", calm, lambda clip: pursuit_in_top_three(said[clip]))
    row("the same: in the sentence", calm, lambda clip: PURSUIT.search(said[clip].sentence or ""))


if __name__ == "__main__":
    main()
