"""An actor's boxes over time, and what they tell: what to crop, who touches whom, and who makes for whom."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidtext.core.evidence import Evidence, Frame, TrackId

CROP_MARGIN = 1.25  # a crop's side, over the box's longer one
MIN_CROP = 0.2  # of the picture's shorter side; any smaller is too blurred
TOUCH_SIZES = 0.12  # the gap between two boxes that touch, in their heights
MOMENTS = 12  # at which two tracks are compared


@dataclass(frozen=True, eq=False)
class ActorTrack:
    """The boxes of one actor in one stretch, in time order."""

    id: TrackId
    sighting: Evidence  # its likeliest, which has its label
    seconds: np.ndarray
    edges: np.ndarray

    def between(self, start_seconds: float, end_seconds: float) -> "ActorTrack | None":
        inside = (start_seconds <= self.seconds) & (self.seconds < end_seconds)
        return replace(self, seconds=self.seconds[inside], edges=self.edges[inside]) if inside.any() else None

    def edges_at(self, seconds: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(seconds, self.seconds, side) for side in self.edges.T])

    @property
    def size(self) -> float:
        """The side of a square of its usual area, as a fraction of the frame."""
        return float(np.median((self.edges[:, 2:] - self.edges[:, :2]).clip(0).prod(axis=1)) ** 0.5)

    @property
    def prominence(self) -> float:
        """Larger, longer in view, and more in motion."""
        travel = float(np.ptp(self.edges, axis=0).max()) / (self.size + 1e-6)
        return self.size * (float(np.ptp(self.seconds)) + 1) ** 0.5 * (1 + min(travel, 1))

    def crops(self, frames: Sequence[Frame]) -> list[Frame]:
        """Squares of one size that follow it."""
        boxes = self.edges_at(np.array([frame.seconds for frame in frames]))
        picture = np.array(frames[0].image.shape[1::-1])
        longer = np.percentile(((boxes[:, 2:] - boxes[:, :2]) * picture).max(axis=1), 75)
        sides = np.minimum(picture, max(1, round(max(CROP_MARGIN * longer, MIN_CROP * picture.min()))))
        corners = ((boxes[:, :2] + boxes[:, 2:]) / 2 * picture - sides / 2).clip(0, picture - sides).astype(int)
        return [
            Frame(
                np.ascontiguousarray(frame.image[top : top + sides[1], left : left + sides[0]]),
                frame.seconds,
                shot=frame.shot,
            )
            for frame, (left, top) in zip(frames, corners, strict=True)
            if frame.image.shape == frames[0].image.shape
        ]

    def gap_to(self, other: "ActorTrack") -> float:
        """The least space between their boxes, in their heights. Infinite if they are never in view together."""
        if not len(moments := self._shared_moments(other)):
            return np.inf
        ours, theirs = self.edges_at(moments), other.edges_at(moments)
        spaces = (np.maximum(ours[:, :2], theirs[:, :2]) - np.minimum(ours[:, 2:], theirs[:, 2:])).max(axis=1)
        return float((spaces / np.maximum(ours[:, 3] - ours[:, 1], theirs[:, 3] - theirs[:, 1]).clip(1e-6)).min())

    def touches(self, other: "ActorTrack") -> bool:
        return self.gap_to(other) <= TOUCH_SIZES

    def advance_on(self, other: "ActorTrack") -> float:
        """How far its leading edge gets towards where the other started. Of two, the doer advances further."""
        if not len(moments := self._shared_moments(other)):
            return 0.0
        ours, theirs = self.edges_at(moments), other.edges_at(moments)
        towards = (theirs[0, :2] + theirs[0, 2:]) - (ours[0, :2] + ours[0, 2:])
        leading = np.where(towards > 0, ours[:, 2:], ours[:, :2])
        return float(((leading - leading[0]) * towards).sum(axis=1).max() / (np.linalg.norm(towards) + 1e-9))

    def _shared_moments(self, other: "ActorTrack") -> np.ndarray:
        start, end = max(self.seconds[0], other.seconds[0]), min(self.seconds[-1], other.seconds[-1])
        return np.linspace(start, end, MOMENTS if start <= end else 0)


def tracks_in(evidence: Iterable[Evidence], default_seconds: float) -> dict[TrackId, ActorTrack]:
    """Of the objects that have a track's id. One with no box is taken to fill the frame."""
    sightings: dict[TrackId, list[Evidence]] = defaultdict(list)
    for item in evidence:
        if item.track_id is not None and item.kind == "object":
            sightings[item.track_id].append(
                item if item.seconds is not None else replace(item, seconds=default_seconds)
            )
    tracks = {}
    for track_id, items in sightings.items():
        best = max(items, key=lambda item: item.probability)
        items = sorted([item for item in items if item.box] or items, key=lambda item: item.seconds or 0)
        boxes = [item.box or (0, 0, 1, 1) for item in items]
        tracks[track_id] = ActorTrack(
            track_id, best, np.array([item.seconds for item in items]), np.array(boxes, float)
        )
    return tracks


def with_doers_named(evidence: list[Evidence]) -> list[Evidence]:
    """Each activity of a track gets that track's label as its `subject`, and the other's as its `object`."""
    labels: dict[TrackId | None, str] = {key: track.sighting.label for key, track in tracks_in(evidence, 0).items()}
    return [
        replace(
            item,
            subject=item.subject or labels.get(item.track_id),
            object=item.object or labels.get(item.other_track_id),
        )
        if item.kind == "activity" and item.track_id is not None
        else item
        for item in evidence
    ]
