"""Fits when a further frame and the video model are worth their time, and writes weights/effort.npz.

Each fold's folder gets a fit without that fold, for benchmarks.quality.effort.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from vidtext_detectors.novelty import novel_frames

from scripts.entailment import LineUp, entailed
from scripts.folds import add_folds_option, describers
from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.captions import share_using, stems_by_caption
from scripts.planner_fitting.clips import CAPTION_SETS, Clip, Detectors, captioned_clips
from scripts.reading import clip_frames
from scripts.stills import FOLDS
from vidtext import Describer
from vidtext.core.evidence import OVERVIEW
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.knowledge.compute_gate import ComputeGate
from vidtext.models.siglip import pool

NOVELTIES = np.arange(0, 0.2, 0.01)
# On fewer frames. Quality is the share of sentences that are entailed, plus the share that pick their clip.
QUALITY_TO_SPEND = 0.01
MISSED_ACTIONS = 0.01  # the share of action clips, from places that the fit did not see, that may go unwatched
EVENT_SHARE = 0.15  # of a clip's captions, that must name an event for it to count as one


def sentences_by_novelty(clip: Clip, describer: Describer, detectors: Detectors) -> list[str]:
    frames = {frame.seconds: frame for frame in clip_frames(clip.path, [])[OVERVIEW]}
    pictures = {frames[min(frames, key=lambda at: abs(at - one.seconds))]: one for one in clip.pictures}
    fitted, said, sentences = describer.knowledge.fitted, {}, []
    for novelty in NOVELTIES:
        novel = novel_frames({frame: one.weight for frame, one in pictures.items()}, novelty)
        kept = [replace(pictures[frame], weight=weight) for frame, weight in novel.items()]
        fewer = replace(clip, pictures=kept) if fitted.shows_somebody(kept) else clip
        if (key := tuple(one.seconds for one in fewer.pictures)) not in said:
            said[key] = describer.interpret(detectors.evidence(fewer, fitted), fewer.embeddings).sentence
        sentences.append(said[key])
    return sentences


def least_novelty(qualities: list[np.ndarray]) -> float:
    """The curve is noisy, so it is first made to fall steadily."""
    curve = IsotonicRegression(increasing=False).fit_transform(NOVELTIES, np.mean(qualities, axis=0))
    return round(float(np.interp(QUALITY_TO_SPEND, curve[0] - curve + 1e-6 * NOVELTIES, NOVELTIES)), 3)


def shows_event(clip: Clip) -> bool:
    stems = stems_by_caption(clip.captions)
    return not stems or sum(share_using(verb, stems) for verb in actions.EVENTS) >= EVENT_SHARE


def motion_gate(clips: list[Clip]) -> np.ndarray:
    """Whether a picture is of the kind in which falls, fights and the like happen.

    A fit can learn a collection's place, so the threshold comes from each collection when it is left out.
    """
    pictures, truth = np.array([pool(clip.pictures) for clip in clips]), np.array(list(map(shows_event, clips)))
    collections = np.array([clip.collection for clip in clips])
    # Events in everyday videos are few, and weigh as much as all the action collections.
    kinds = truth + truth * np.isin(collections, CAPTION_SETS).astype(int)
    weights = len(clips) / np.bincount(kinds)[kinds] / np.where(truth, 4, 2)

    def fit(used: np.ndarray) -> LogisticRegression:
        return LogisticRegression().fit(pictures[used], truth[used], weights[used])

    unseen = [
        fit(collections != name).decision_function(pictures[collections == name])
        for name in actions.FOLDERS
        if name in collections
    ]
    fitted = fit(np.ones(len(clips), bool))
    return np.append(fitted.coef_[0], fitted.intercept_[0] - np.quantile(np.concatenate(unseen), MISSED_ACTIONS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    arguments = parser.parse_args()
    detectors = Detectors(Knowledge())
    clips = detectors.embed_all(captioned_clips(arguments.data) + actions.action_clips(arguments.data))
    clips, qualities = [clip for clip in clips if clip.pictures and not clip.is_reserved], {}
    scored = [clip for clip in clips if clip.collection == "msrvtt"]  # the noise of MSVD's few would swamp the loss
    line_up = LineUp([clip.captions for clip in scored])
    for fold, describer in enumerate(describers(arguments.folds)):
        for number, clip in enumerate(scored):
            if clip.fold == fold:
                sentences = sentences_by_novelty(clip, describer, detectors)
                truths = entailed(sentences, [clip.captions] * len(sentences))
                qualities[clip] = truths + line_up.picks(sentences, [number] * len(sentences))
    print(
        "Quality by least novelty:",
        *(f"{at:.2f}: {one:.3f}" for at, one in zip(NOVELTIES, np.mean(list(qualities.values()), axis=0), strict=True)),
    )
    watched = {}
    for fold in (*range(FOLDS), None):
        novelty = least_novelty([scores for clip, scores in qualities.items() if clip.fold != fold])
        effort = ComputeGate(novelty, motion_gate([clip for clip in clips if clip.fold != fold]))
        effort.save(DEFAULT_FOLDER if fold is None else arguments.folds / str(fold))
        watched |= {clip: effort.needs_motion(pool(clip.pictures)) for clip in clips if clip.fold == fold}
        print(f"without fold {fold}: least novelty {novelty}")
    for name, is_event in dict.fromkeys((clip.collection, shows_event(clip)) for clip in clips):
        some = [watched[clip] for clip in clips if (clip.collection, shows_event(clip)) == (name, is_event)]
        print(f"{name}, {'with' if is_event else 'without'} an event: motion is read in {sum(some)} of {len(some)}")


if __name__ == "__main__":
    main()
