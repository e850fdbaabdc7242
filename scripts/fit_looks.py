"""Fits how the encoders' scores for expressions, postures and ways of moving become probabilities.

Each look is only its wordings, less those of looking plain. It gets a bias and a slope for each encoder, so the fit can
learn little of any place. Its labels are the clips' captions and folders; it reads no mental states.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from scripts.paths import DATA
from scripts.planner_fitting import actions
from scripts.planner_fitting.clips import Clip, Detectors, captioned_clips
from scripts.stills import FOLDS
from vidtext.feelings.looks import Look, Looks
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.models.siglip import Encoder, pool, unit
from vidtext.models.xclip import VideoEncoder


class Sign(NamedTuple):
    verb: str
    wordings: str  # for the encoders, between commas
    told_by: str  # a pattern that a caption, or a folder's verb, has if it tells of this
    takes_two: bool = False


FACES = {
    "smiling": Sign("smile", "smiling, with a big smile, looking happy", "smil|grin|happ[yi]"),
    "laughing": Sign("laugh", "laughing, laughing out loud", "laugh|giggl"),
    "crying": Sign("cry", "crying, in tears, with a sad face", r"cry|cries|tears|weep|sad\b|sobb"),
    "shouting": Sign("shout", "shouting angrily, with an angry face, arguing", "shout|yell|angr|argu|upset"),
    "cowering": Sign("tremble", "with a frightened face, cowering, screaming in terror", "scared|afraid|fright|terrif"),
    "gasping": Sign("gasp", "with a shocked face, gasping in surprise", "surpris|shock"),
    "dozing": Sign("yawn", "sleeping, yawning", "sleep|yawn"),
}
BODIES = {
    "fighting": Sign(
        "attack",
        "fighting, punching somebody, kicking somebody, attacking somebody, in a brawl",
        "fight|punch|attack|wrestl|^kick$|^push$",
        takes_two=True,
    ),
    "running hard": Sign(
        "chase",
        "sprinting, running away, chasing somebody, being chased",
        "chas(e|ing)|running (away|from)|flee",
        takes_two=True,
    ),
    "embracing": Sign("hug", "hugging, kissing, cuddling", r"hug(s|g|\b)|kiss|cuddl|embrac", takes_two=True),
    "greeting": Sign("greet", "shaking hands, waving hello, greeting somebody", r"shak\w+ hands|greet|^shake$|^wave$"),
    "cheering": Sign("cheer", "cheering, celebrating with raised arms, clapping", "cheer|celebrat|clap|applau"),
    "dancing": Sign("dance", "dancing, jumping for joy", "danc"),
    "falling": Sign("fall", "falling down, lying hurt on the ground", "fall|fell|hurt|injur"),
}
SIGNS = FACES | BODIES
PLAIN = "talking, standing, walking, sitting, working, with a neutral face"
TEMPLATES = {Encoder: ("a person {}.", "a man {}.", "a woman {}."), VideoEncoder: ("{}", "a person {}")}
SURE_CAPTIONS = 3  # few of a clip's writers mention a look, so this many settle it
SLOPE_SHARING = 3  # the pull towards the other looks' slopes, since most looks have few clips
SLOPE_SCALE = 100  # cosines are small


def named_looks(clips: list[Clip]) -> Looks:
    """With slopes of 1 and no biases."""
    directions, means = {}, {}
    for kind, templates in TEMPLATES.items():
        encoder = kind()
        *vectors, plain = (
            unit(
                encoder.embed_texts_cached([t.format(one) for one in text.split(", ") for t in templates]).mean(axis=0)
            )
            for text in (*(sign.wordings for sign in SIGNS.values()), PLAIN)
        )
        directions[encoder.name] = np.array(vectors) - plain
        found = ([one for one in clip.embeddings if one.encoder == encoder.name] for clip in clips if clip.captions)
        means[encoder.name] = np.mean([pool(embeddings) for embeddings in found if embeddings], axis=0)
    looks = [Look(name, one.verb, "face" if name in FACES else "body", one.takes_two) for name, one in SIGNS.items()]
    return Looks(looks, np.zeros(len(SIGNS)), directions, means)


def fit(clips: list[Clip]) -> Looks:
    named, absent = named_looks(clips), np.zeros(len(SIGNS))
    by_clip = [named.scores(clip.embeddings) for clip in clips]
    scores = SLOPE_SCALE * np.array([[found.get(name, absent) for name in named.means] for found in by_clip])
    truth = np.array([_labels(clip) for clip in clips])

    def unpacked(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slopes, by encoder and look, and the biases."""
        return numbers[len(SIGNS) :].reshape(-1, len(SIGNS)), numbers[: len(SIGNS)]

    def loss(numbers: np.ndarray) -> float:
        slopes, biases = unpacked(numbers)
        chances = named.probabilities((slopes * scores).sum(axis=1) + biases).clip(1e-9, 1 - 1e-9)
        misfit = -(truth * np.log(chances) + (1 - truth) * np.log1p(-chances)).sum()
        return misfit + SLOPE_SHARING * np.square(slopes - slopes.mean(axis=1, keepdims=True)).sum()

    slopes, biases = unpacked(minimize(loss, np.zeros(len(SIGNS) * (1 + len(named.means))), method="L-BFGS-B").x)
    directions = {
        name: (SLOPE_SCALE * slope[:, None] * rows).astype(np.float32)
        for (name, rows), slope in zip(named.directions.items(), slopes, strict=True)
    }
    return replace(named, directions=directions, biases=biases)


def _labels(clip: Clip) -> np.ndarray:
    texts = clip.captions or sorted(actions.verbs_of(clip))[:1] * SURE_CAPTIONS
    counts = np.array([sum(bool(re.search(rf"\b({sign.told_by})", text)) for text in texts) for sign in SIGNS.values()])
    return np.minimum(1, counts / SURE_CAPTIONS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument(
        "--folds", type=Path, help="add a fit without each fold to the folders from fit_planner --folds"
    )
    arguments = parser.parse_args()
    clips = Detectors(Knowledge()).embed_all(captioned_clips(arguments.data) + actions.action_clips(arguments.data))
    clips = [clip for clip in clips if clip.pictures]
    if not arguments.folds:
        fit(clips).save(DEFAULT_FOLDER)
        return
    for fold in range(FOLDS):
        fit([clip for clip in clips if clip.fold != fold]).save(arguments.folds / str(fold))


if __name__ == "__main__":
    main()
