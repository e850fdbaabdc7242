"""Joins neighbouring parts that show one thing going on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vidtext.core.clause import Hypothesis, Triple
from vidtext.core.evidence import Embedding, Evidence, Frame

KEPT_HYPOTHESES, KEPT_EVIDENCE, KEPT_THUMBNAILS = 200, 600, 3
RECENT_EMBEDDINGS = 8
SAME_LOOK = 0.85  # the cosine of two parts of one scene
SAME_ACTION = 0.3  # the share of their readings that they must also have in common
BRIEF_SECONDS = 2.5  # too short to judge its action
GAP_SECONDS = 1.5  # a shorter blank is no event


@dataclass(frozen=True)
class Scene:
    """A stretch of video, with what was detected in it and its likely readings. A blank one has none."""

    start_seconds: float
    end_seconds: float
    evidence: list[Evidence]
    embeddings: list[Embedding]
    thumbnails: list[Frame]
    hypotheses: list[Hypothesis]

    @property
    def seconds(self) -> float:
        return max(self.end_seconds - self.start_seconds, 1e-3)

    def followed_by(self, other: "Scene") -> "Scene":
        """Its readings are those of both, by their share of the time."""
        mixture: dict[Triple, float] = defaultdict(float)
        for scene in (self, other):
            for triple, probability in scene.hypotheses:
                mixture[triple] += probability * scene.seconds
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
        return Scene(
            self.start_seconds,
            other.end_seconds,
            strongest([*self.evidence, *other.evidence])[:KEPT_EVIDENCE],
            self.embeddings + other.embeddings,
            thumbnails,
            [Hypothesis(triple, weight / total) for triple, weight in likeliest],
        )


def strongest(evidence: Iterable[Evidence]) -> list[Evidence]:
    """Each finding once, at its likeliest, and the likeliest first."""
    best: dict[tuple[str | None, ...], Evidence] = {}
    for item in sorted(evidence, key=lambda item: -item.probability):
        best.setdefault((item.detector, item.kind, item.label, item.subject, item.object), item)
    return list(best.values())


def join(scenes: Iterable[Scene], belong_together: Callable[[Scene, Scene], bool]) -> Iterator[Scene]:
    current = None
    for scene in scenes:
        if current is None:
            current = scene
        elif belong_together(current, scene):
            current = current.followed_by(scene)
        else:
            yield current
            current = scene
    if current:
        yield current


def goes_on(scene: Scene, part: Scene) -> bool:
    """Whether `part` shows more of the same."""
    if not scene.hypotheses or not part.hypotheses:
        return (part if scene.hypotheses else scene).seconds < GAP_SECONDS
    ours, theirs = _recent_vectors(scene), _recent_vectors(part)
    # Only one encoder's vectors can be compared. Every encoder that saw both must find them alike.
    likeness = min(
        (float(np.einsum("ik,jk->ij", ours[name], theirs[name]).max()) for name in ours.keys() & theirs.keys()),
        default=0.0,
    )
    is_brief = min(scene.seconds, part.seconds) < BRIEF_SECONDS
    return likeness >= SAME_LOOK and (is_brief or overlap(scene, part) >= SAME_ACTION)


def _recent_vectors(scene: Scene) -> dict[str, list[np.ndarray]]:
    vectors: dict[str, list[np.ndarray]] = defaultdict(list)
    for item in scene.embeddings:
        vectors[item.encoder].append(item.vector)
    return {encoder: found[-RECENT_EMBEDDINGS:] for encoder, found in vectors.items()}


def overlap(first: Scene, second: Scene) -> float:
    """How alike their distributions over verbs, and over objects, are (the Bhattacharyya coefficient)."""
    ours, theirs = _word_shares(first), _word_shares(second)
    return sum((share * theirs[word]) ** 0.5 for word, share in ours.items())


def _word_shares(scene: Scene) -> dict[tuple[str, str | None], float]:
    shares: dict[tuple[str, str | None], float] = defaultdict(float)
    for triple, probability in scene.hypotheses:
        shares["verb", triple.verb] += probability / 2
        shares["object", triple.object] += probability / 2
    return shares
