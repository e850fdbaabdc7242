"""Joins neighbouring parts that show one thing going on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from vidtext.core.clause import Hypothesis
from vidtext.core.description import ActorStatement
from vidtext.core.evidence import Embedding, Evidence, Frame

KEPT_HYPOTHESES, KEPT_EVIDENCE, KEPT_THUMBNAILS, KEPT_ACTOR_STATEMENTS = 200, 600, 3, 16
KEPT_EMBEDDINGS = 128  # for each encoder, of a scene that would otherwise have twice as many
RECENT_EMBEDDINGS = 12
SAME_LOOK, SAME_LOOK_AFTER_CUT = 0.72, 0.77  # the cosine of two parts of one scene
VERB_CHANGE = 0.27  # a rise or fall in a verb's probability that is more than noise
GAP_SECONDS = 1.5  # a shorter blank is no event
SIGHTING_SECONDS = 1  # how long evidence with only a start is taken to last


@dataclass(frozen=True)
class Scene:
    """A stretch of video, with what was detected in it and its likely readings. A blank one has none."""

    start_seconds: float
    end_seconds: float
    evidence: list[Evidence]
    embeddings: list[Embedding]
    hypotheses: list[Hypothesis] = field(default_factory=list)
    thumbnails: list[Frame] = field(default_factory=list)
    sure: list[Evidence] = field(default_factory=list)  # what detectors with a few chosen labels are sure of
    label_scores: dict[str, float] | None = None
    follows_cut: bool = False
    # These two are of its last part.
    movement: tuple[float, float] | None = None
    verbs: dict[str, float] = field(default_factory=dict)  # seen in motion, or by a detector with labels of its own
    repeats: bool = False  # its picture is that of the scene before
    actor_statements: list[ActorStatement] = field(default_factory=list)
    pieces: list["Scene"] = field(default_factory=list)  # of a whole short clip, if they are wanted for search

    @property
    def shows_somebody(self) -> bool:
        return bool(self.hypotheses) and not self.hypotheses[0].nobody

    @property
    def has_traffic(self) -> bool:
        return bool(self.hypotheses) and self.hypotheses[0].grounds.has_traffic

    @property
    def seconds(self) -> float:
        return max(self.end_seconds - self.start_seconds, 1e-3)

    def followed_by(self, other: "Scene") -> "Scene":
        """Its readings are those of both, by their share of the time."""
        if _is_copy(self, other):
            return replace(self, end_seconds=other.end_seconds, movement=None)
        mixture: dict[object, float] = defaultdict(float)
        likeliest_seen: dict[object, Hypothesis] = {}
        weighted = [(one.probability * scene.seconds, one) for scene in (self, other) for one in scene.hypotheses]
        for weight, hypothesis in sorted(weighted, key=lambda pair: -pair[0]):
            key = hypothesis.clause or hypothesis.triple, hypothesis.nobody
            mixture[key] += weight
            likeliest_seen.setdefault(key, hypothesis)
        likeliest = sorted(mixture.items(), key=lambda entry: -entry[1])[:KEPT_HYPOTHESES]
        total = sum(weight for _, weight in likeliest)
        thumbnails = self.thumbnails + other.thumbnails
        if len(thumbnails) > KEPT_THUMBNAILS:
            middle = (self.start_seconds + other.end_seconds) / 2
            thumbnails = [
                thumbnails[0],
                min(thumbnails[1:-1], key=lambda frame: abs(frame.seconds - middle)),
                thumbnails[-1],
            ]
        return replace(
            self,
            end_seconds=other.end_seconds,
            evidence=strongest([*self.evidence, *other.evidence])[:KEPT_EVIDENCE],
            embeddings=thinned(self.embeddings + other.embeddings),
            thumbnails=thumbnails,
            hypotheses=[likeliest_seen[key]._replace(probability=weight / total) for key, weight in likeliest],
            sure=other.sure or self.sure,
            movement=other.movement,
            verbs=other.verbs if other.hypotheses else self.verbs,
            label_scores=highest_scores(self.label_scores, other.label_scores),
            actor_statements=sorted(
                self.actor_statements + other.actor_statements,
                key=lambda one: (not one.is_interaction, -one.prominence),
            )[:KEPT_ACTOR_STATEMENTS],
        )


def thinned(embeddings: list[Embedding]) -> list[Embedding]:
    """Of very many, the latest and an even sample of the rest, which takes on their weight."""
    if len(embeddings) <= 2 * KEPT_EMBEDDINGS * len(encoders := dict.fromkeys(one.encoder for one in embeddings)):
        return embeddings
    kept = []
    for encoder in encoders:
        if own := [one for one in embeddings[:-RECENT_EMBEDDINGS] if one.encoder == encoder]:
            totals = np.cumsum([one.weight for one in own])
            share = totals[-1] / KEPT_EMBEDDINGS
            places, counts = np.unique(
                totals.searchsorted(share * (np.arange(KEPT_EMBEDDINGS) + 0.5)), return_counts=True
            )
            kept += [replace(own[place], weight=share * count) for place, count in zip(places, counts, strict=True)]
    return sorted(kept, key=lambda one: one.seconds) + embeddings[-RECENT_EMBEDDINGS:]


def highest_scores(first: dict[str, float] | None, second: dict[str, float] | None) -> dict[str, float] | None:
    return {label: max(score, second[label]) for label, score in first.items()} if first and second else first or second


def strongest(evidence: Iterable[Evidence]) -> list[Evidence]:
    """Each finding once, at its likeliest, and the likeliest first."""
    best: dict[tuple[object, ...], Evidence] = {}
    for item in sorted(evidence, key=lambda item: -item.probability):
        who = item.subject, item.object, item.track_id, item.other_track_id
        best.setdefault((item.detector, item.kind, item.label, *who, item.kind == "clothing" and item.colour), item)
    return list(best.values())


def join(scenes: Iterable[Scene], belong_together: Callable[[Scene, Scene], bool]) -> Iterator[Scene]:
    current = None
    for scene in scenes:
        if current is None:
            current = scene
        elif belong_together(current, scene):
            current = current.followed_by(scene)
        else:
            seconds = _change_seconds(current, scene)
            yield replace(current, end_seconds=seconds)
            current = replace(scene, start_seconds=seconds)
    if current:
        yield current


def goes_on(scene: Scene, part: Scene) -> bool:
    """Whether `part` shows more of the same."""
    if _sure_labels(scene) != _sure_labels(part):
        return False
    if not scene.hypotheses or not part.hypotheses:
        return (part if scene.hypotheses else scene).seconds < GAP_SECONDS
    if part.repeats:
        return True
    if (scene.shows_somebody, scene.has_traffic) != (part.shows_somebody, part.has_traffic):
        return False
    change = max((abs(scene.verbs.get(one, 0) - part.verbs.get(one, 0)) for one in scene.verbs | part.verbs), default=0)
    return change < VERB_CHANGE and likeness(scene, part) >= (SAME_LOOK_AFTER_CUT if part.follows_cut else SAME_LOOK)


def likeness(scene: Scene, part: Scene) -> float:
    """The cosine of their nearest embeddings, from the first encoder that saw both."""
    recent = scene.embeddings[-RECENT_EMBEDDINGS:]
    for encoder in dict.fromkeys(one.encoder for one in part.embeddings):
        ours, theirs = ([one.vector for one in found if one.encoder == encoder] for found in (recent, part.embeddings))
        if ours:
            return float(np.einsum("ik,jk->ij", ours, theirs).max())
    return 0.0


def _is_copy(scene: Scene, part: Scene) -> bool:
    return part.repeats and not part.actor_statements and scene.hypotheses is part.hypotheses


def _sure_labels(scene: Scene) -> set[str]:
    return {item.label for item in scene.sure}


def _change_seconds(before: Scene, after: Scene) -> float:
    """The time at which one event gives way to the next, which need not be where their parts meet.

    It is when a sure finding comes or goes. Where somebody or a vehicle does, it is when the movement starts or stops,
    since they move before they are far enough in view to be recognised.
    """
    new = [item.seconds for item in after.sure if item.label not in _sure_labels(before) and item.seconds is not None]
    gone = [
        item.end_seconds or item.seconds + SIGHTING_SECONDS
        for item in before.sure
        if item.label not in _sure_labels(after) and item.seconds is not None
    ]
    seconds = after.start_seconds
    is_empty = [not (one.shows_somebody or one.has_traffic) for one in (before, after) if one.hypotheses]
    if new or gone:
        seconds = min(new) if new else min(max(gone), seconds)
    elif is_empty == [False, True] and after.movement:
        seconds = after.movement[1]
    elif is_empty == [True, False] and before.movement and before.movement[1] > seconds - SIGHTING_SECONDS:
        seconds = before.movement[0]
    is_possible = before.start_seconds < seconds < after.end_seconds and not after.follows_cut
    return seconds if is_possible else after.start_seconds
