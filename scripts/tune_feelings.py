"""Chooses the default model of mental states' global numbers, and writes weights/states.json.

They get the best CWSA-F1 on the chases, from tuples and from video, that also tells fights from other clips and lets no
state lead too often. It prints the scores of each fold by the choice made without it.
"""

import argparse
import itertools
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.folds import add_folds_option, describers
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.clips import Detectors, captioned_clips
from scripts.stills import FOLDS
from vidtext.core.ranking import largest
from vidtext.evaluation.feeling_data import Annotation, read_annotations
from vidtext.evaluation.feeling_metrics import cwsa_f1
from vidtext.evaluation.feelings import from_roles, has_roles_right, triple_of
from vidtext.feelings import Feelings
from vidtext.feelings.model import normalized
from vidtext.feelings.prior_correction import PriorCorrection, Weights
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge

SLOW_CHOICES = {"motion": (1, 2), "leak": (0.3, 0.45), "presence": (0, 1)}  # each needs the clips inferred again
CHOICES = SLOW_CHOICES | {
    "bodily": (0.2, 1),
    "habit": (1, 1.5),
    "min_distance": (0.33, 0.36),
    "min_lead": (0.07, 0.085, 0.1),
    "sharpness": (0.7, 0.8),
    "gamma": (0.45, 0.5),
}
HOSTILE_OR_AFRAID = {"aggressive", "angry", "enraged", "furious", "hostile", "mad"}
HOSTILE_OR_AFRAID |= {"afraid", "fearful", "frightened", "scared", "terrified"}
MIN_FIGHTS, MAX_OTHERS, MAX_LEAD = 0.75, 0.24, 0.38  # shares of the clips
PENALTY = 3  # for each share by which one of those is missed


class Case(NamedTuple):
    kind: str  # tuples, chases, fight, other, or the name of a captioned set
    fold: int
    asked: tuple  # the arguments of Feelings.queries
    labels: Annotation | None


def read_cases(data: Path, folds: Path) -> list[Case]:
    """Each clip's readings are from weights that did not see it. Clips with nobody are left out."""
    labels = {video.name: video for video in read_annotations(data / "chase" / "annotations")}
    detectors, cases = Detectors(Knowledge()), []
    clips = captioned_clips(data)
    clips += (clip for clip in actions.action_clips(data) if clip.collection in ("chases", "fights"))
    fold_of = {clip.path.stem: clip.fold for clip in detectors.embed_all(clips)}
    for fold, describer in enumerate(describers(folds)):
        feelings = Feelings(describer.knowledge)
        for clip in (clip for clip in clips if clip.fold == fold and clip.pictures):
            evidence = detectors.evidence(clip, describer.knowledge.fitted)
            readings = describer.planner.hypotheses(evidence, clip.pictures)
            asked = readings[0].triple, readings, evidence, clip.embeddings
            if not readings[0].nobody and feelings.queries(*asked):
                kind = clip.action if clip.collection == "fights" else clip.collection
                cases.append(Case(kind, fold, asked, labels.get(clip.path.stem)))
        videos = (video for name, video in labels.items() if fold_of.get(name, 0) == fold)
        cases += (Case("tuples", fold, (triple_of(video),), video) for video in videos)
    return cases


def try_all(cases: list[Case], knowledge: list[Knowledge]) -> list[tuple[Weights, list]]:
    """For each choice, each case's CWSA-F1 or, if it has no labels, its leading state. `knowledge` is by fold."""
    results = []
    for numbers in itertools.product(*SLOW_CHOICES.values()):
        slow = Weights.load(DEFAULT_FOLDER)._replace(**dict(zip(SLOW_CHOICES, numbers, strict=True)))
        by_fold = [Feelings(one, weights=slow) for one in knowledge]
        rows = [
            (number, np.vstack(by_fold[case.fold].model.reported(query)).sum(axis=0))
            for number, case in enumerate(cases)
            for query in by_fold[case.fold].queries(*case.asked).values()
        ]
        owners, reported = map(np.array, zip(*rows, strict=True))
        is_everyday, tables = np.isin([case.kind for case in cases], ("msrvtt", "msvd"))[owners], by_fold[0].tables
        mean = zip(tables.states, normalized(reported[is_everyday]).mean(axis=0), strict=True)
        usual = {state: float(f"{share:.3g}") for state, share in mean}
        quick = {name: values for name, values in CHOICES.items() if name not in SLOW_CHOICES}
        for rest in itertools.product(*quick.values()):
            weights = slow._replace(**dict(zip(quick, rest, strict=True)), usual=usual)
            by_role = PriorCorrection(tables.states, tables.baseline, weights).removed_from(reported)[0]
            pooled = normalized(np.add.reduceat(by_role, owners.searchsorted(np.arange(len(cases)))))
            results.append((weights, [_outcome(*pair, tables.states) for pair in zip(cases, pooled, strict=True)]))
    return results


def best(cases: list[Case], results: list[tuple[Weights, list]], *, without_fold: int | None = None) -> Weights:
    def merit(outcomes: list) -> float:
        def of(kind: str) -> list:
            pairs = zip(cases, outcomes, strict=True)
            return [outcome for case, outcome in pairs if case.kind == kind and case.fold != without_fold]

        fights, others = (np.isin(of(kind), list(HOSTILE_OR_AFRAID)).mean() for kind in ("fight", actions.OTHER))
        lead = max(Counter(of("msrvtt")).values()) / len(of("msrvtt"))
        misses = np.clip([MIN_FIGHTS - fights, others - MAX_OTHERS, lead - MAX_LEAD], 0, None)
        return np.mean(of("tuples")) + np.mean(of("chases")) - PENALTY * misses.sum()

    return max(results, key=lambda result: merit(result[1]))[0]


def _outcome(case: Case, probabilities: np.ndarray, states: list[str]) -> float | str:
    if case.labels is None:
        return states[probabilities.argmax()]
    return cwsa_f1({states[at]: probabilities[at] for at in np.flatnonzero(probabilities)}, case.labels.gold["all"]).f1


def print_scores(cases: list[Case], by_fold: list[Feelings]) -> None:
    outcomes, tops = defaultdict(list), []
    for case in cases:
        model = by_fold[case.fold].model
        answers = [model.respond(query) for query in by_fold[case.fold].queries(*case.asked).values()]
        pooled = np.mean([answer.probabilities for answer in answers], axis=0)
        outcomes[case.kind].append(_outcome(case, pooled, model.states))
        tops += [(answers[0].weak, model.states.index("happy") in largest(pooled, 3))] * (case.kind == "msrvtt")
    for kind in ("tuples", "chases"):
        print(f"CWSA-F1, {kind}: {np.mean(outcomes[kind]):.3f} on {len(outcomes[kind])}")
    roles = [
        has_roles_right(from_roles(by_fold[one.fold], one.labels), one.labels) for one in cases if one.kind == "tuples"
    ]
    print(f"roles the right way round, from tuples: {sum(roles)} of {len(roles)}")
    for kind in ("fight", actions.OTHER):
        hostile = np.isin(outcomes[kind], list(HOSTILE_OR_AFRAID))
        print(f"{kind}: hostile or afraid in {hostile.sum()} of {len(hostile)}")
    print(f"leading in {len(outcomes['msrvtt'])} MSR-VTT clips: {Counter(outcomes['msrvtt']).most_common(8)}")
    print("weak: {:.0%}; happy among the first three: {:.0%}".format(*np.mean(tops, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    arguments = parser.parse_args()
    cases = read_cases(arguments.data, arguments.folds)
    knowledge = [Knowledge(arguments.folds / str(fold)) for fold in range(FOLDS)]
    results = try_all(cases, knowledge)
    for fold in (*range(FOLDS), None):
        weights = best(cases, results, without_fold=fold)
        weights.save(DEFAULT_FOLDER if fold is None else arguments.folds / str(fold))
        print(f"without fold {fold}:", {name: getattr(weights, name) for name in CHOICES})
    print_scores(cases, list(map(Feelings, knowledge)))


if __name__ == "__main__":
    main()
