"""Chooses, from the sizes of packets alone, the little of a large video that is decoded for its main event."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from vidtext.core.evidence import CLIP_SECONDS, CUT_WATCH, OVERVIEW, PART_SECONDS, WINDOW_SECONDS, Sampling
from vidtext.video.packets import EncodedPicture

MIN_SAVED_PIXELS = 16_000_000  # in a clip; fewer are decoded in half the time that one picture takes to encode
MIN_PICTURES_PER_SECOND = 8
# These two grow with the pictures' side, and are given for 640 x 360.
GLANCE_SECONDS = 0.7  # the least between keyframes that are seen alone, but for cuts
LEAD_COST = 0.05  # a window must be this much busier for each second that is decoded only to reach it
SPIKE_RATIO = 2  # of a packet that may start a shot, to nearly all others of its group
STEADY_SHARE, STILL_SHARE = 0.1, 0.03  # of a keyframe's bytes, that the other pictures take
STILL_RATIO = 1.25  # of a still window's bytes to those of the stillest
GAP_SECONDS = 0.6  # watched frames that are further apart have unseen pictures between them

_PICTURE = np.dtype([("seconds", float), ("bytes", np.float32), ("is_key", bool)])


@dataclass(frozen=True)
class Skim:
    edges: list[float]  # the start and the end of each span that is read as usual, in turn
    glances: frozenset[float]  # keyframes that are seen alone
    possible_cuts: list[float]
    typical_share: float  # the bytes of the mean picture, over those of the mean picture in the spans

    def serves(self, sampling: Sampling, seconds: float) -> bool:
        """A keyframe alone is no use to a sampling for movement."""
        if bisect_right(self.edges, seconds) % 2:
            return True
        is_slow = sampling.frames_per_second <= OVERVIEW.frames_per_second
        return seconds in self.glances and (is_slow or sampling == CUT_WATCH)

    def may_cut(self, after_seconds: float, until_seconds: float) -> bool:
        return bisect_right(self.possible_cuts, until_seconds) > bisect_right(self.possible_cuts, after_seconds)

    def keyframes_only(self) -> "Skim":
        """Unless there is just one."""
        keyframes = self.glances.union(self.edges[::2])
        return replace(self, edges=[], glances=keyframes) if len(keyframes) > 1 else self

    @property
    def end_seconds(self) -> float:
        return max([*self.edges, *self.glances]) + GAP_SECONDS


def plan_skim(pictures: Iterable[EncodedPicture], picture_pixels: int, start_seconds: float) -> Skim | None:
    """The busiest window of each part that is cheap to reach, and keyframes elsewhere. None if it would save little."""
    found = np.fromiter(((one.seconds, one.packet.size, one.packet.is_keyframe) for one in pictures), _PICTURE)
    found = found[np.argsort(found["seconds"], kind="stable")]
    times = found["seconds"][found["seconds"] >= start_seconds]
    if len(times) * picture_pixels < MIN_SAVED_PIXELS or not found["is_key"].any():
        return None
    seconds, side = times[-1] - times[0], (picture_pixels / (640 * 360)) ** 0.5
    if seconds <= WINDOW_SECONDS or len(times) < MIN_PICTURES_PER_SECOND * seconds:
        return None
    stream = _Stream(found)
    parts = 1 if seconds <= CLIP_SECONDS else round(seconds / PART_SECONDS)
    windows = stream.windows(np.linspace(times[0], times[-1], parts + 1), LEAD_COST * side)
    early_keys, steady_keys, spikes = stream.possible_cuts()
    # A shot that starts between keyframes is seen at the next one, or if that is far off, where it starts.
    unseen = [one for one in spikes if one > times[0] and stream.next_key(one) > one + WINDOW_SECONDS]
    ends = [*(start + WINDOW_SECONDS for start in windows), *(one + GAP_SECONDS for one in unseen)]
    edges = _joined(zip(map(stream.key_before, [*windows, *unseen]), ends, strict=True))
    keys = stream.keys[stream.keys >= times[0]].tolist()
    glances = _glances(keys, edges, set(early_keys), np.clip(GLANCE_SECONDS * side, GLANCE_SECONDS, WINDOW_SECONDS))
    inside = np.searchsorted(edges, found["seconds"], "right") % 2 == 1
    skipped = np.count_nonzero(~inside & (found["seconds"] >= times[0])) - len(glances)
    if skipped * picture_pixels < MIN_SAVED_PIXELS * parts * (1 + (parts > 1)):  # its events' times suffer too
        return None
    typical_share = min(1.0, float(stream.activity.mean() / stream.activity[inside].mean()))
    return Skim(edges, glances, sorted({*early_keys, *steady_keys, *spikes}), typical_share)


class _Stream:
    """A picture that leans on others takes more bytes the more has moved."""

    def __init__(self, pictures: np.ndarray) -> None:
        self._times, self._bytes, is_key = pictures["seconds"], pictures["bytes"], pictures["is_key"]
        self._key_places = np.flatnonzero(is_key)
        self.keys, self._key_bytes = self._times[is_key], float(np.median(self._bytes[is_key]))
        leaning = np.flatnonzero(~is_key) if not is_key.all() else self._key_places
        self.activity = np.interp(np.arange(len(pictures)), leaning, self._bytes[leaning])
        self._totals = np.cumsum([0, *self.activity])

    def key_before(self, seconds: float) -> float:
        return float(self.keys[max(0, self.keys.searchsorted(seconds, "right") - 1)])

    def next_key(self, seconds: float) -> float:
        """The video's end counts as one."""
        place = self.keys.searchsorted(seconds, "right")
        return float(self.keys[place] if place < len(self.keys) else self._times[-1])

    def windows(self, part_edges: np.ndarray, lead_cost: float) -> list[float]:
        """The start of each part's. Of the parts that are still, only the first gets one."""
        starts, levels = [], []
        for start, end in pairwise(part_edges):
            first, last = self._times.searchsorted([start, end - WINDOW_SECONDS])
            places = np.arange(first, max(first, last) + 1)
            times = self._times[places]
            stops = self._times.searchsorted(times + WINDOW_SECONDS, "right")
            means = (self._totals[stops] - self._totals[places]) / (stops - places)
            leads = times - self.keys[(self.keys.searchsorted(times, "right") - 1).clip(0)]
            starts.append(float(times[np.argmax(np.log(means) - lead_cost * np.abs(leads))]))
            levels.append(means.max())
        is_still = np.array(levels) <= min(STILL_RATIO * min(levels), STILL_SHARE * self._key_bytes)
        is_still[is_still.argmax()] = False
        return [start for start, still in zip(starts, is_still, strict=True) if not still]

    def possible_cuts(self) -> tuple[list[float], list[float], list[float]]:
        """Keyframes that come early, those that end a steady stretch, and other pictures of outstanding size."""
        groups = list(pairwise([*self._key_places.tolist(), len(self._times)]))
        usual = max((stop - first for first, stop in groups[:-1]), default=0)
        usual = max(usual, groups[-1][1] - groups[-1][0])
        early, steady, spikes = [], [], []
        for first, stop in groups:
            sizes = self._bytes[first + 1 : stop]
            if len(sizes):
                least = max(SPIKE_RATIO * np.sort(sizes)[int(0.85 * len(sizes))], self._bytes[first] / 2)
                spikes += self._times[first + 1 : stop][sizes > least].tolist()
            if stop < len(self._times) and stop - first < 0.9 * usual:
                early.append(float(self._times[stop]))
            elif stop < len(self._times) and sizes.sum() < STEADY_SHARE * self._bytes[stop] * len(sizes):
                steady.append(float(self._times[stop]))
        return early, steady, spikes


def _joined(spans: Iterable[tuple[float, float]]) -> list[float]:
    edges: list[float] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1] + GAP_SECONDS:
            edges[-1] = max(edges[-1], end)
        else:
            edges += start, end
    return edges


def _glances(keys: Iterable[float], edges: list[float], cuts: set[float], spacing_seconds: float) -> frozenset[float]:
    glances = [-np.inf]
    for key in keys:
        if not bisect_right(edges, key) % 2 and key - glances[-1] >= (GAP_SECONDS if key in cuts else spacing_seconds):
            glances.append(key)
    return frozenset(glances[1:])
