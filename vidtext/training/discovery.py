"""Finds the activities in clips that have captions and no labels."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from vidtext.core.errors import InputError
from vidtext.core.evidence import Evidence
from vidtext.detection.registry import trainable_detector_name
from vidtext.mining.clauses import extract_clauses
from vidtext.mining.parsing import map_parsed
from vidtext.training.activities import TrainingSet
from vidtext.training.clips import MIN_CLIPS_PER_LABEL, MIN_VIDEOS_PER_CLUSTER
from vidtext.training.verbs import cluster_verbs
from vidtext.video import find_clips

log = logging.getLogger(__name__)

Captions = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Discovery:
    clusters: dict[str, list[str]]  # each activity's verbs, under the commonest of them
    labels: dict[Path, str]  # the clips whose activity has enough clips to learn from


def discover_activities(
    clips: str | os.PathLike[str] | Iterable[Path],
    captions: Captions,
    *,
    min_videos: int = MIN_VIDEOS_PER_CLUSTER,
) -> Discovery:
    """Cluster the captions' verbs, and label each clip, of a folder or a list, with its cluster.

    `captions` goes by file name, with or without the suffix. Videos that are not at hand still count.
    """
    paths = find_clips(clips) if isinstance(clips, str | os.PathLike) else list(clips)
    names = {clip: name for clip in paths if (name := _caption_key(clip, captions)) is not None}
    if not names:
        raise InputError(f"none of the {len(paths)} clips has captions; they must go by the clips' file names")
    verbs = main_verbs(captions)
    clusters = cluster_verbs(Counter(verbs.values()), min_videos)
    activity_of_verb = {verb: activity for activity, members in clusters.items() for verb in members}
    found = {clip: activity_of_verb.get(verbs.get(name, "")) for clip, name in names.items()}
    counts = Counter(found.values())
    labels = {clip: label for clip, label in found.items() if label and counts[label] >= MIN_CLIPS_PER_LABEL}
    if len(set(labels.values())) < 2:
        raise InputError(
            f"too few clips: training needs two activities, each in the captions of {min_videos} videos and "
            f"with {MIN_CLIPS_PER_LABEL} clips at hand; add clips, or lower --min-videos"
        )
    if len(labels) < len(paths):
        log.warning(
            f"not learning from {len(paths) - len(labels)} of the {len(paths)} clips: "
            f"{len(paths) - len(names)} have no captions, "
            f"and {len(names) - len(labels)} show too rare an activity"
        )
    return Discovery(clusters, labels)


def held_out_activities(
    clips: Iterable[Path], captions: Captions, *, features: str, progress: bool = False
) -> tuple[dict[str, list[str]], dict[Path, list[Evidence]]]:
    """The verb clusters, and each clip's activities from a classifier that saw no part of its video."""
    clips = list(clips)
    discovery = discover_activities(clips, captions)
    detector = trainable_detector_name(features)
    training_set = TrainingSet({clip: discovery.labels.get(clip, "") for clip in clips}, detector, progress=progress)
    report = training_set.cross_validate(learnable=discovery.labels.values())
    return discovery.clusters, {
        clip: [Evidence(label, "activity", p, detector=detector) for label, p in probabilities.items()]
        for clip, probabilities in report.probabilities.items()
    }


def main_verbs(captions: Captions) -> dict[str, str]:
    """Each video's verb, by the majority vote of its captions."""
    votes = chain.from_iterable(map_parsed(chain.from_iterable(captions.values()), _first_verbs))
    counts = {name: Counter(filter(None, islice(votes, len(texts)))) for name, texts in captions.items()}
    return {name: count.most_common(1)[0][0] for name, count in counts.items() if count}


def _first_verbs(docs: list[Any]) -> list[str | None]:
    return [next((clause.verb for clause in extract_clauses(doc)), None) for doc in docs]


def _caption_key(clip: Path, captions: Captions) -> str | None:
    """The longest ending of the clip's path that has captions."""
    endings = (Path(*clip.parts[start:]) for start in range(len(clip.parts)))
    names = (path.as_posix() for ending in endings for path in (ending, ending.with_suffix("")))
    return next((name for name in names if name in captions), None)
