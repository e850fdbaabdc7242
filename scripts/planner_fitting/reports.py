"""Prints the planner's out-of-fold scores."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from scripts.entailment import entailed
from scripts.sentence_scores import SentenceScores, score_sentences
from scripts.stills import FOLDS

from . import actions, everyday, presence
from .captions import share_using, stems_by_caption
from .clips import CAPTION_SETS
from .fitter import Fitter, Said

PURSUIT = re.compile(r"\b(chas(e|es|ing)|follow(s|ing)?|flee(s|ing)?|pursu(e|es|ing)|run(s|ning) (after|away))\b")
FEATURE_GROUPS = {
    "similar captions": r"similar",
    "the word model": r"word model|usual use|one picture",
    "labels": r"label",
    "the video model": r"motion",
    "the counts": r"counted|more people|several as one",
    "text": r"in text",
}


def print_scores(said: Sequence[Said]) -> None:
    print(f"| clips | {SentenceScores.HEADINGS} |\n|" + "---|" * 7)
    for name in CAPTION_SETS:
        collection = [one for one in said if one.clip.collection == name]
        print(f"| {name}, {len(collection)} | {_scores(collection)} |")
    captioned = [one for one in said if one.clip.collection in CAPTION_SETS]
    truths = entailed([one.sentence for one in captioned], [one.clip.captions for one in captioned])
    confidences = np.array([one.hypothesis.confidence for one in captioned])
    if any(reserved := [one.clip.is_reserved for one in captioned]):
        print(f"\nOf the {sum(reserved)} reserved clips, {truths[reserved].mean():.1%} are entailed.")
    print("\n| confidence | sentences | entailed |\n|" + "---|" * 3)
    for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1)):
        if (rows := (low <= confidences) & (confidences < high)).any():
            print(f"| {low} to {high} | {rows.sum()} | {truths[rows].mean():.0%} |")
    print(f"\nThe area under the ROC curve is {roc_auc_score(truths, confidences):.2f}.")
    settings = [
        share_using(place, stems_by_caption(one.clip.captions)) > 0 for one in captioned for place in one.settings[:1]
    ]
    print(f"--detail may give a setting in {len(settings)} clips, and some caption has it in {sum(settings)}.")
    named, talking = _everyday(said)
    print(f"Everyday actions: {named:.1%} named, and {talking:.1%} of those that are not phoning said to be talking.")


def print_presence(fitter: Fitter) -> None:
    """Each uncaptioned collection is scored by a fit that saw none of it, and the photographs in folds."""
    print("\n| clips | given an actor |\n|---|---|")
    examples = fitter.presence_examples
    for name in dict.fromkeys(one.clip.collection for one in examples if not one.clip.captions):
        others = [one for one in examples if one.clip.collection.split()[-1] != name.split()[-1]]
        weights = fitter.fit_presence(others)
        verdicts = [presence.shows_somebody(one.clip, weights) for one in examples if one.clip.collection == name]
        print(f"| {name} | {sum(verdicts)} of {len(verdicts)} |")
    for name, truth in (("nobody", False), ("somebody", True)):
        photographs = [clip for clip, labels in examples if clip.collection == "stills/coco" and labels == [truth]]
        verdicts = [fitter.by_fold[one.fold].shows_somebody(one.pictures) for one in photographs]
        print(f"| photographs with {name} | {sum(verdicts)} of {len(verdicts)} |")


def print_ablations(fitter: Fitter) -> None:
    """Only the scorers are fitted again. The clauses are still proposed from every source."""
    print(f"| without | {SentenceScores.HEADINGS} | everyday actions named | labelled clips named |\n|" + "---|" * 9)
    for group, pattern in {"nothing": None, **FEATURE_GROUPS}.items():
        said = [one for fold in range(FOLDS) for one in fitter.describe_fold(fold, fitter.without(fold, pattern))]
        scores = _scores([one for one in said if one.clip.collection == "msrvtt" and not one.clip.is_reserved])
        labelled = [one for one in said if one.clip.collection in actions.FOLDERS and actions.verbs_of(one.clip)]
        named = np.mean([actions.allows(one.clip, one.hypothesis.triple.verb) for one in labelled])
        print(f"| {group} | {scores} | {_everyday(said)[0]:.0%} | {named:.0%} |", flush=True)


def save_sentences(said: Sequence[Said], path: Path) -> None:
    records = (
        {"clip": clip.path.stem, "sentence": sentence, "confidence": best.confidence, "tags": best.grounds.tags}
        for clip, sentence, best, _ in said
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def _scores(said: Sequence[Said]) -> SentenceScores:
    tags = [list(one.hypothesis.grounds.tags) for one in said]
    return score_sentences([one.sentence for one in said], [one.clip.captions for one in said], tags)


def _everyday(said: Sequence[Said]) -> tuple[float, float]:
    photographs = [one for one in said if one.clip.collection == everyday.COLLECTION]
    talking = [
        one.hypothesis.triple.verb in ("talk", "speak") for one in photographs if one.clip.action != everyday.PHONING
    ]
    return np.mean([everyday.is_named(one.clip, one.sentence) for one in photographs]), np.mean(talking)
