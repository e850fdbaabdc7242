"""Scores every model of mental states on the crowd's annotations, from tags and from raw video."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import vidtext
from vidtext.core.clause import Triple
from vidtext.core.description import Distribution
from vidtext.core.evidence import Evidence
from vidtext.evaluation.feeling_data import Annotation, read_annotations, read_seed_states
from vidtext.evaluation.feeling_metrics import bootstrap_p_value, cwsa_f1, f1, sa_f1
from vidtext.feelings import Feelings, paper
from vidtext.feelings.index import ROLES, WINDOWS
from vidtext.feelings.inference import as_distribution
from vidtext.feelings.model import Model, Part, Query
from vidtext.knowledge import Knowledge

States = dict[str, Distribution]  # by subject, object and all
METRICS = {"f1": f1, "sa_f1": sa_f1, "cwsa_f1": cwsa_f1}
DEFAULT, WITH_SCENE, FROM_VIDEO = "default", "default + scene", "default, raw video"
BASELINES = ("unif", "freq")
SPORTS_SETTINGS = {"arena", "field"}


@dataclass(frozen=True)
class Answers:
    """What each system says of each annotated video. From raw video, a missing file has no entry."""

    annotations: list[Annotation]
    systems: dict[str, dict[str, States]]

    def scores(self, system: str, metric: str = "cwsa_f1", role: str = "all") -> dict[str, Any]:
        said = self.systems[system]
        return {
            video.name: METRICS[metric](said[video.name].get(role, {}), video.gold[role])
            for video in self.annotations
            if video.name in said
        }

    def mean(self, system: str, role: str = "all", among: Sequence[str] | None = None) -> float:
        return float(
            np.mean([score.f1 for name, score in self.scores(system, role=role).items() if name in (among or [name])])
        )

    def right_way_round(self, system: str) -> int:
        said = self.systems[system]
        return sum(has_roles_right(said[video.name], video) for video in self.annotations if video.name in said)

    def compare(self, system: str, other: str) -> dict[str, Any]:
        ours, theirs = self.scores(system), self.scores(other)
        pairs = np.array([(ours[name].f1, theirs[name].f1) for name in ours if name in theirs]).T
        better, worse = sorted(pairs, key=lambda scores: -scores.mean())
        gain = float(pairs[0].mean() - pairs[1].mean())
        return {"model": system, "versus": other, "gain": gain, "p_value": bootstrap_p_value(better, worse)}


def evaluate_feelings(data: Path, *, knowledge: Path | None = None, videos: bool = True) -> dict[str, Any]:
    """The tables for a folder with annotations/, states-adjectives.txt and, optionally, videos/."""
    annotations = read_annotations(data / "annotations")
    known = Knowledge(knowledge)
    feelings = Feelings(known)
    models = paper.PaperModels(known, feelings.names, read_seed_states(data / "states-adjectives.txt"))
    systems = {
        name: {video.name: from_tuples(model, video) for video in annotations}
        for name in paper.MODELS
        for model in [models.build(name)]
    }
    for name, system in (("ens, by role", Feelings(known, "ens")), (DEFAULT, feelings)):
        systems[name] = {video.name: from_roles(system, video) for video in annotations}
    systems[WITH_SCENE] = {video.name: from_roles(feelings, video, with_scene=True) for video in annotations}
    if videos and (clips := find_videos(data, annotations)):
        describer = vidtext.Describer(knowledge=knowledge)
        systems[FROM_VIDEO] = {name: describer.describe(path).mental_states for name, path in clips.items()}
    return _tables(Answers(annotations, systems))


def find_videos(data: Path, annotations: Sequence[Annotation]) -> dict[str, Path]:
    names = {video.name for video in annotations}
    return {path.stem: path for path in sorted(data.glob("videos/*")) if path.stem in names}


def from_tuples(model: Model, video: Annotation) -> States:
    """The paper's way: one (activity, actor) tuple for each actor type, with no roles."""
    query = Query({Part(actor, video.activity): 1.0 for actor in video.actors()})
    return {"all": as_distribution(model.states, model.respond(query).probabilities)}


def from_roles(feelings: Feelings, video: Annotation, *, with_scene: bool = False) -> States:
    """As `vidtext feel` does."""
    tags = video.tags["settings"] if with_scene else []
    scenes = [Evidence(tag.replace("-", " "), "scene", tags.count(tag) / len(tags)) for tag in dict.fromkeys(tags)]
    return feelings.infer(triple_of(video), evidence=scenes)[0]


def triple_of(video: Annotation) -> Triple:
    """The activity, and each role's most specific actor type."""
    subject, target = (video.actors([role])[0] for role in ROLES)
    return Triple(subject, video.activity, None, target)


def has_roles_right(said: States, video: Annotation) -> bool:
    """Whether both roles have states, and these fit their own labels better than each other's."""
    if not all(said.get(role) for role in ROLES):
        return False
    true, swapped = (
        sum(cwsa_f1(said[role], video.gold[gold]).f1 for role, gold in zip(ROLES, order, strict=True))
        for order in (ROLES, ROLES[::-1])
    )
    return true > swapped


def _tables(answers: Answers) -> dict[str, Any]:
    systems = answers.systems
    by_role = [name for name, said in systems.items() if any("subject" in states for states in said.values())]
    pairs = [*product(["ens"], [*BASELINES, "vec", "event"]), *((name, "ens") for name in by_role)]
    return {
        "videos": {name: len(said) for name, said in systems.items()},
        "models": {
            name: {metric: np.mean(list(answers.scores(name, metric).values()), axis=0).tolist() for metric in METRICS}
            for name in systems
        },
        "windows": [answers.compare(name, "coref") for name in WINDOWS],
        "tests": [answers.compare(*pair) for pair in pairs],
        "categories": {
            category: {"videos": len(names)}
            | {name: answers.mean(name, among=names) for name in ("unif", "ens", DEFAULT)}
            for category, names in _categories(answers.annotations).items()
        },
        "roles": {
            name: {role: answers.mean(name, role) for role in ROLES}
            | {"right_way_round": answers.right_way_round(name)}
            for name in by_role
        },
    }


def _categories(annotations: Sequence[Annotation]) -> dict[str, list[str]]:
    """The data lacks the paper's categories, so they are inferred from the tags. A video may be in two."""
    members: dict[str, list[str]] = {"children": [], "police": [], "sports": [], "others": []}
    for video in annotations:
        actors = video.actors()
        fits = {
            "children": "child" in actors,
            "police": "policeman" in actors,
            "sports": "object" in actors and bool(SPORTS_SETTINGS.intersection(video.tags["settings"])),
        }
        for category in [name for name, fit in fits.items() if fit] or ["others"]:
            members[category].append(video.name)
    return {category: names for category, names in members.items() if names}
