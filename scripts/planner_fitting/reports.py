"""Prints the planner's out-of-fold scores."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from vidtext.evaluation.captions import FUNCTION_WORDS, plain, score_captions
from vidtext.planning.learnt.features import clause_columns
from vidtext.planning.learnt.word_features import KINDS

from . import presence, scorers
from .actions import OTHER
from .clips import CAPTION_SETS, FOLDS
from .fitter import Fitter, Said
from .references import share_using, stems_by_caption

PURSUIT = re.compile(r"\b(chas(e|es|ing)|follow(s|ing)?|flee(s|ing)?|pursu(e|es|ing)|run(s|ning) (after|away))\b")
FEATURE_GROUPS = {
    "similar clips": r"clips$",
    "similar scenes": r"scenes$",
    "similar topics": r"topics$",
    "word vectors": r"^word vector",
    "fitted use": r"fitted use$",
    "noun labels": r"noun label",
    "activity labels": r"activity labels",
    "the video model": r"motion",
    "kinds of word": f"^({'|'.join(KINDS)})$",
}
# Groups that tell much the same are not missed one at a time, so they are also left out together.
OVERLAPPING_GROUPS = [
    ("similar scenes", "similar topics"),
    ("word vectors", "fitted use"),
    ("noun labels", "activity labels"),
    ("similar scenes", "word vectors"),
    ("similar scenes", "similar topics", "word vectors"),
]


def print_scores(said: Sequence[Said]) -> None:
    print("| clips | CIDEr | standard error | unsupported | AUC of confidence | invented pursuits |\n|" + "---|" * 6)
    for name in CAPTION_SETS:
        collection = [one for one in said if one.clip.collection == name]
        parts = {"all": collection}
        if any(one.clip.is_reserved for one in collection):
            parts["development"] = [one for one in collection if not one.clip.is_reserved]
            parts["reserved"] = [one for one in collection if one.clip.is_reserved]
        for part, some in parts.items():
            scores = score_captions([one.sentence for one in some], [one.clip.captions for one in some])
            separation = roc_auc_score(list(map(_is_supported, some)), [one.confidence for one in some])
            calm = [one for one in some if not PURSUIT.search(" ".join(one.clip.captions))]
            pursuits = sum(bool(PURSUIT.search(one.sentence)) for one in calm)
            print(
                f"| {name}, {part} {len(some)} | {scores.cider:.1f} | {scores.cider_error:.1f} "
                f"| {scores.unsupported:.1f}% | {separation:.3f} | {pursuits} of {len(calm)} |"
            )
    print("\n| confidence | sentences | with no unsupported word |\n|" + "---|" * 3)
    for low in (0.0, 0.2, 0.4, 0.6, 0.8):
        if some := [one for one in said if low <= one.confidence < low + 0.2]:
            print(f"| {low:.1f} to {low + 0.2:.1f} | {len(some)} | {np.mean(list(map(_is_supported, some))):.0%} |")


def print_presence(fitter: Fitter) -> None:
    """Each uncaptioned collection is scored by a fit that saw none of it."""
    print("\n| clips | given an actor |\n|---|---|")
    examples = fitter.presence_examples
    for name in dict.fromkeys(one.clip.collection for one in examples if not one.clip.captions):
        others = [one for one in examples if one.clip.collection.split()[-1] != name.split()[-1]]
        weights = fitter.fit_presence(others)
        verdicts = [presence.shows_somebody(one.clip, weights) for one in examples if one.clip.collection == name]
        print(f"| {name} | {sum(verdicts)} of {len(verdicts)} |")


def print_ablations(fitter: Fitter) -> None:
    """Only the scorers are fitted again for each fold and group, so the first row is not the headline figure.

    CIDEr is too noisy to show a small gain, so the word scorer's loss is compared too, clip by clip.
    """
    development = [clip for clip in fitter.clips if clip.pictures and not clip.is_reserved]
    examples = fitter.examples(development, fitter.without_each_fold(development, fitter.fit_detection(development)))
    examples.sort(key=lambda one: one.clip.fold)
    names = [*examples[0].candidates.word_features, *examples[0].candidates.ngram_features, *scorers.CLAUSE_FEATURES]
    print("| without | rise in the words' loss | MSR-VTT CIDEr | unsupported | actions named |\n|" + "---|" * 5)
    full_losses = None
    for groups in [(), *zip(FEATURE_GROUPS), *OVERLAPPING_GROUPS]:
        without = [name for name in names if any(re.search(FEATURE_GROUPS[group], name) for group in groups)]
        chosen, losses = [], []
        for fold in range(FOLDS):
            fitted = scorers.fit([one for one in examples if one.clip.fold != fold], without, few_networks=True)
            for one in (one for one in examples if one.clip.fold == fold):
                chosen.append((one, fitted.clauses(clause_columns(one.candidates, fitted)).argmax()))
                if one.clip.captions:
                    log_odds = fitted.words(one.candidates.word_features)[:, 0]
                    losses.append(np.logaddexp(0, np.where(one.word_shares > 0, -log_odds, log_odds)).mean())
        full_losses = np.array(losses) if full_losses is None else full_losses
        rises = (losses - full_losses) / full_losses.mean()
        said = [(one, row) for one, row in chosen if one.clip.collection == "msrvtt"]
        words = sum(len(one.candidates.texts[row].content) for one, row in said)
        named = [one.allowed[row] for one, row in chosen if one.clip.action not in (None, OTHER)]
        cells = [
            ", ".join(groups) or "nothing",
            f"{rises.mean():.1%} ± {rises.std() / len(rises) ** 0.5:.1%}",
            f"{np.mean([one.cider[row] for one, row in said]):.1f}",
            f"{sum(one.unsupported[row] for one, row in said) / words:.1%}",
            f"{np.mean(named):.0%}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def save_sentences(said: Sequence[Said], path: Path) -> None:
    records = (one._asdict() | {"clip": one.clip.path.stem, "reserved": one.clip.is_reserved} for one in said)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def _is_supported(said: Said) -> bool:
    stems = stems_by_caption(said.clip.captions)
    return all(share_using(word, stems) for word in plain(said.sentence).split() if word not in FUNCTION_WORDS)
