"""Tells a pursuit from people who merely go the same way, by their tracks and the video model together."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vidtext.core.evidence import Evidence, verbs_in_motion
from vidtext.core.probability import sigmoid
from vidtext.knowledge import own_or_shipped
from vidtext.knowledge.labels import LabelReader

FILE = "pursuit.json"
FOLLOW = "follow"  # the tracker's own word
FLOOR = 0.01  # of each feature, whose log is taken


def pursuit_verbs(
    evidence: Iterable[Evidence], reader: LabelReader, goes_after: Mapping[str, bool]
) -> dict[str, float]:
    """The probability of each way of going after somebody that was seen in motion."""
    verbs = verbs_in_motion(evidence, lambda label: reader.activity(label).verb)
    return {verb: probability for verb, probability in verbs.items() if goes_after.get(verb)}


def features(following: Evidence, in_motion: float) -> list[float]:
    """`following` is the tracker's, and `in_motion` the probability that the video model gives to verbs of pursuit."""
    return [math.log(value + FLOOR) for value in (following.probability, following.score or 0, in_motion)]


class PursuitModel(NamedTuple):
    """From `python -m scripts.fit_pursuit`."""

    slopes: list[float]
    bias: float
    least: float  # from this probability, one is said to follow the other
    sure: float  # and from this, to chase

    @classmethod
    def load(cls, folder: Path) -> "PursuitModel":
        return cls(**json.loads(own_or_shipped(folder, FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self._asdict()) + "\n", encoding="utf-8")

    def choose(self, followings: Iterable[Evidence], verbs: Mapping[str, float]) -> list[Evidence]:
        """The likely followings. Each track joins at most one pair, and a sure pair gets the likeliest of `verbs`."""
        scored = [replace(item, probability=self.probability(item, sum(verbs.values()))) for item in followings]
        kept: list[Evidence] = []
        for item in sorted(scored, key=lambda item: -item.probability):
            taken = {key for one in kept for key in (one.track_id, one.other_track_id)}
            if item.probability >= self.least and taken.isdisjoint((item.track_id, item.other_track_id)):
                is_named = verbs and item.probability >= self.sure
                kept.append(replace(item, label=max(verbs, key=verbs.__getitem__)) if is_named else item)
        return kept

    def checked(self, link: Evidence, in_whole: float, in_crops: float) -> Evidence:
        """A wide shot of walkers can look like a chase, so it is only a following unless the actors' crops agree."""
        odds_factor = ((in_crops + FLOOR) / (in_whole + FLOOR)) ** self.slopes[-1]
        return link if link.probability * odds_factor >= 1 - link.probability else replace(link, label=FOLLOW)

    def probability(self, following: Evidence, in_motion: float) -> float:
        terms = zip(self.slopes, features(following, in_motion), strict=True)
        return float(sigmoid(self.bias + sum(slope * value for slope, value in terms)))
