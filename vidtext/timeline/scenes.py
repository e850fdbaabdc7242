"""Joins neighbouring parts that show one thing going on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vidtext.evidence import Embedding, Evidence, Frame
from vidtext.triple import Hypothesis, Triple

KEPT_HYPOTHESES, KEPT_EVIDENCE, KEPT_THUMBNAILS = 200, 600, 3
RECENT_EMBEDDINGS = 8
SAME_LOOK, OTHER_LOOK = 0.85, 0.72  # cosines above which parts are one scene, and below which they are two
SAME_ACTION = 0.5  # between those, the share of their readings that they must have in common


@dataclass(frozen=True)
class Scene:
    """A stretch of video, with what was detected in it and its likely readings. A blank one has none."""

    start_seconds: float
    end_seconds: float
    evidence: list[Evidence]
    embeddings: list[Embedding]
    thumbnails: list[Frame]
    hypotheses: list[Hypothesis]
    after_cut: bool = False

    @property
    def seconds(self) -> float:
        return max(self.end_seconds - self.start_seconds, 1e-3)

    def followed_by(self, other: "Scene") -> "Scene":
        """Its readings are those of both, by their share of the time."""
        mixture: Counter[Triple] = Counter()
        for scene in (self, other):
            for triple, probability in scene.hypotheses:
                mixture[triple] += probability * scene.seconds  # type: ignore[assignment]
        likeliest = mixture.most_common(KEPT_HYPOTHESES)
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
            self.after_cut,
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
        return min(scene.seconds, part.seconds) < 1.5  # a brief gap belongs to its neighbour
    if not scene.embeddings or not part.embeddings:
        return False
    earlier, later = (
        [item.vector for item in items[-RECENT_EMBEDDINGS:]] for items in (scene.embeddings, part.embeddings)
    )
    likeness = float(np.einsum("ik,jk->ij", earlier, later).max())
    return likeness >= SAME_LOOK or (likeness >= OTHER_LOOK and overlap(scene, part) >= SAME_ACTION)


def overlap(first: Scene, second: Scene) -> float:
    """How alike their distributions over verbs, and over objects, are (the Bhattacharyya coefficient)."""
    shares: list[Counter[tuple[str, str | None]]] = [Counter(), Counter()]
    for share, scene in zip(shares, (first, second), strict=True):
        for triple, probability in scene.hypotheses:
            share.update({("verb", triple.verb): probability / 2, ("object", triple.object): probability / 2})  # type: ignore[dict-item]
    return sum((shares[0][word] * shares[1][word]) ** 0.5 for word in shares[0])
