"""Fits the default pipeline's few global numbers to captioned clips, and cross-validates them.

The weights maximise the likelihood of the subjects, verbs and objects in people's captions. CIDEr plays no part.
"""

import argparse
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.model_selection import GroupKFold
from vidtext_detectors import siglip
from vidtext_detectors.motion import MotionDetector

import vidtext
from benchmarks.measuring import DATA
from vidtext.evaluation.captions import read_captioned_clips, score_captions
from vidtext.mining.counting import count_sentences
from vidtext.mining.tables import normalise
from vidtext.planning.scoring import Weights
from vidtext.video import read_frames

AVERAGE_SHARES = (0.0, 0.3, 0.6)
NAMES = [field.name for field in fields(Weights)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", default=DATA / "msvd", help="a folder with clips/ and captions.json"
    )
    arguments = parser.parse_args()
    captions = read_captioned_clips(arguments.data)
    clips = list(captions)
    describer = vidtext.Describer()
    planner, lexicon = describer.planner, describer.knowledge.lexicon
    detector = siglip.SiglipDetector(vidtext.Settings(knowledge=describer.knowledge))
    embeddings = [description.embeddings for description in describer.describe_many(clips)]
    motion = [list(MotionDetector().detect(list(read_frames(clip, MotionDetector.sampling)))) for clip in clips]
    told = [normalise(count_sentences(captions[clip]).clauses, lexicon) for clip in clips]

    def evidence_with(average_share):
        siglip.AVERAGE_SHARE = average_share
        return [[item.found_by("siglip") for item in detector.evidence(some)] for some in embeddings]

    def problem(evidence, clauses):
        """The scores are linear in the weights, so each weight's feature is what it adds alone."""

        def scores(**weights):
            planner.weights = Weights(**dict.fromkeys(NAMES, 0.0) | weights)
            return planner.scores(evidence)

        subjects, phrases, base = scores()
        features = np.array([np.nan_to_num(scores(**{name: 1.0})[2], neginf=-99) for name in NAMES])
        base = np.nan_to_num(base, neginf=-99)
        main = [clause for clause in clauses.elements() if not clause.beside_object]
        slots = (("subject", subjects), ("verb", [p[0] for p in phrases]), ("object", [p[2] for p in phrases]))
        matches = [[[getattr(clause, slot) == word for word in words] for clause in main] for slot, words in slots]
        return [torch.tensor(np.array(array), dtype=torch.float32) for array in (base, features - base, *matches)]

    def loss(weights, problems):
        total = 0
        for base, features, subjects, verbs, objects in problems:
            shares = (base + torch.tensordot(weights, features, 1)).flatten().softmax(0).view(base.shape)
            for matches, marginal in ((subjects, shares.sum(1)), (verbs, shares.sum(0)), (objects, shares.sum(0))):
                total -= (matches @ marginal + 1e-3).log().mean()
        return total / len(problems)

    def fit(problems):
        weights = torch.tensor(
            [1.0 if default > 0 else 0.0 for default in asdict(Weights()).values()], requires_grad=True
        )
        optimiser = torch.optim.LBFGS([weights], max_iter=25, line_search_fn="strong_wolfe")

        def step():
            optimiser.zero_grad()
            (value := loss(weights, problems)).backward()
            return value

        optimiser.step(step)
        return loss(weights, problems).item(), Weights(*(round(weight, 2) for weight in weights.tolist()))

    def best_on(indices):
        fits = {share: fit([problems[share][index] for index in indices]) for share in AVERAGE_SHARES}
        share = min(fits, key=lambda share: fits[share][0])
        return share, fits[share][1]

    def is_named(item, clauses):
        if item.kind == "activity":
            verb, _, target, _ = planner.reader.activity(item.label)
            return any(clause.verb == verb and target in (None, clause.object) for clause in clauses)
        nouns = {noun for clause in clauses for noun in (clause.subject, clause.object) if noun}
        return any(lexicon.is_kind_of(noun, item.label) for noun in nouns)

    def kind_of(item):
        is_actor = item.kind == "object" and lexicon.category(item.label) in ("person", "animal", "vehicle")
        return "actor" if is_actor else item.kind

    shipped = evidence_with(siglip.AVERAGE_SHARE)
    for kind, bias in siglip.BIASES.items():
        # The bias at which the probabilities add up to the number of labels that some caption does name.
        rows = [
            (logit(item.probability) - bias, is_named(item, clauses))
            for found, clauses in zip(shipped, told, strict=True)
            for item in found
            if kind_of(item) == kind
        ]
        odds, named = np.array(rows).T
        print(f"bias of {kind}: {brentq(lambda shift: expit(odds + shift).sum() - named.sum(), -30, 10):.1f}")  # noqa: B023

    evidence = {share: evidence_with(share) for share in AVERAGE_SHARES}
    problems = {share: list(map(problem, evidence[share], told)) for share in AVERAGE_SHARES}
    print("on all clips: average share {}, {}".format(*best_on(range(len(clips)))))
    sentences = [None] * len(clips)
    for known, held_out in GroupKFold(5).split(clips, groups=[clip.stem.rsplit("_", 2)[0] for clip in clips]):
        share, planner.weights = best_on(known)
        for index in held_out:
            sentences[index] = describer.interpret(evidence[share][index] + motion[index]).sentence
    scores = score_captions(sentences, list(captions.values()))
    print(
        f"held out, 5 folds by source video: CIDEr {scores.cider:.1f}, "
        f"BLEU-4 {scores.bleu4:.1f}, unsupported {scores.unsupported:.1f}%"
    )


if __name__ == "__main__":
    main()
