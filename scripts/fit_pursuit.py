"""Fits how likely it is that one tracked actor pursues another, and writes weights/pursuit.json.

A chase video is taken to show a pursuit by its likeliest pair, and a clip whose captions or folder name none not to.
Each fold's folder gets a fit without that fold, for benchmarks.quality.actors.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from vidtext_detectors import actors

from scripts.caching import cached, code_key
from scripts.folds import add_folds_option
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.clips import Clip, Detectors, captioned_clips
from scripts.planner_fitting.reports import PURSUIT
from scripts.reading import clip_frames
from scripts.stills import FOLDS
from vidtext import Evidence, Settings
from vidtext.actors.pursuit import PursuitModel, features, pursuit_verbs
from vidtext.feelings import Feelings
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.knowledge.labels import LabelReader

MSRVTT_STRIDE = 8  # tracking is slow
FALSE_FOLLOWINGS, FALSE_PURSUITS = 0.03, 0.005  # the shares of clips with no pursuit that may be said to have each


def followings(clip: Clip, tracker: actors.ActorTracker) -> list[Evidence]:
    def track() -> list[Evidence]:
        found = tracker.for_video().detect(clip_frames(clip.path, [tracker.sampling])[tracker.sampling])
        return [item for item in found if item.kind == "activity"]

    return cached(track, clip.path.read_bytes(), code_key(actors.__name__, clip_frames.__module__))


def fit(pairs: dict[Clip, tuple[Evidence, float]], clips: list[Clip]) -> PursuitModel:
    """`pairs` has the likeliest pair of each of the clips that has any."""
    inputs = np.array([features(*pairs[clip]) for clip in clips if clip in pairs])
    truth = np.array([clip.collection == "chases" for clip in clips if clip in pairs])
    fitted = LogisticRegression().fit(inputs, truth)
    false = np.sort(fitted.predict_proba(inputs[~truth])[:, 1])[::-1]
    allowed = (int(share * (len(clips) - truth.sum())) for share in (FALSE_FOLLOWINGS, FALSE_PURSUITS))
    thresholds = (round(float(false[count]) + 0.01, 2) for count in allowed)
    return PursuitModel(fitted.coef_[0].round(3).tolist(), round(float(fitted.intercept_[0]), 3), *thresholds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    arguments = parser.parse_args()
    calm = [clip for clip in captioned_clips(arguments.data) if not PURSUIT.search(" ".join(clip.captions))]
    clips = [clip for place, clip in enumerate(calm) if clip.collection == "msvd" or not place % MSRVTT_STRIDE]
    for clip in actions.action_clips(arguments.data):
        if clip.collection in ("chases", "interactions") or (clip.collection, clip.action) == ("fights", actions.OTHER):
            clips.append(clip)
    knowledge = Knowledge()
    detectors, tracker = Detectors(knowledge), actors.ActorTracker(Settings(knowledge=knowledge))
    reader, goes_after = LabelReader(knowledge), Feelings(knowledge).tables.verbs
    weights, pairs = [Knowledge(arguments.folds / str(fold)).fitted for fold in range(FOLDS)], {}
    for clip in detectors.embed_all(clips):
        if clip.pictures and (found := followings(clip, tracker)):
            verbs = pursuit_verbs(detectors.evidence(clip, weights[clip.fold]), reader, goes_after)
            pairs[clip] = max(found, key=lambda item: item.probability * item.score), sum(verbs.values())
    models = [fit(pairs, [clip for clip in clips if clip.fold != fold]) for fold in range(FOLDS)]
    for fold, model in enumerate(models):
        model.save(arguments.folds / str(fold))
    fit(pairs, clips).save(DEFAULT_FOLDER)
    for name in dict.fromkeys(clip.collection for clip in clips):
        some = [clip for clip in clips if clip.collection == name]
        found = [(models[one.fold], models[one.fold].probability(*pairs[one])) for one in some if one in pairs]
        pursuits, follows = np.sum([(chance >= model.sure, chance >= model.least) for model, chance in found], axis=0)
        print(f"{name}, out of fold: of {len(some)}, a pursuit in {pursuits}, and at least a following in {follows}")


if __name__ == "__main__":
    main()
