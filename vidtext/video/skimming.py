"""Plans which pictures of a large video are decoded when only its main event is wanted.

The plan is made from the sizes of packets, with nothing decoded. A picture that is coded against earlier ones takes
more bytes the more has changed, so a stretch is passed over only where its packets show that nothing new happens.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import numpy as np

from vidtext.core.evidence import CLIP_SECONDS, CUT_WATCH, OVERVIEW, PART_SECONDS, WINDOW_SECONDS, Sampling
from vidtext.core.fingerprint import FINGERPRINT_SAMPLING
from vidtext.video.packets import EncodedPicture

MAX_UNSEEN_SECONDS = 1.25  # between two pictures that are seen, unless the video stands still
GAP_SECONDS = 0.6  # pictures that are closer than this are compared as if nothing were skipped between them
MIN_SAVED_PIXELS = 16_000_000  # in a clip; fewer are decoded in half the time that one picture takes to encode
MIN_PICTURES_PER_SECOND = 8
SPIKE_RATIO = 2  # a packet this much larger than nearly all others in its group may start a shot
STILL_RATIO = 1.5  # a still second takes at most this many times the bytes of the video's stillest
STEADY_SHARE = 0.1  # in a steady group, a picture takes under this share of the next keyframe's bytes
KEYFRAME_CHANGE = 0.25  # a keyframe whose size differs from the last one's by this share may show something new

_PACKET = np.dtype([("seconds", float), ("bytes", np.float32), ("is_key", bool)])


class Gap(Enum):
    """What the packets say of the pictures that were skipped before one that is seen."""

    SAME_SHOT = "same shot"
    MAY_CUT = "may cut"


@dataclass(frozen=True)
class Skim:
    span_edges: list[float]  # the start and the end of each span that is read as usual, in turn
    single_times: frozenset[float]  # the pictures that are seen between the spans, and the first of each span
    gaps: dict[float, Gap]  # by the time of the picture that ends each
    motion_scale: float  # how much moves in the whole video, over how much in the spans

    def serves(self, sampling: Sampling, seconds: float) -> bool:
        """A single picture is of no use to a sampling for movement, and a fingerprint must have no gaps."""
        if bisect_right(self.span_edges, seconds) % 2 or sampling == FINGERPRINT_SAMPLING:
            return True
        is_slow = sampling.frames_per_second <= OVERVIEW.frames_per_second
        return seconds in self.single_times and (is_slow or sampling == CUT_WATCH)


def plan_skim(pictures: Iterable[EncodedPicture], picture_pixels: int, start_seconds: float) -> Skim | None:
    """About a picture a second, the busiest window of each part, and all around a likely cut.

    None if that would save little, as in a video with few keyframes.
    """
    packets = np.fromiter(((one.seconds, one.packet.size, one.packet.is_keyframe) for one in pictures), _PACKET)
    packets = packets[np.argsort(packets["seconds"], kind="stable")]
    wanted = packets["seconds"][packets["seconds"] >= start_seconds]
    if len(wanted) * picture_pixels < MIN_SAVED_PIXELS or not packets["is_key"][0]:
        return None
    seconds = wanted[-1] - wanted[0]
    if seconds <= WINDOW_SECONDS or len(wanted) < MIN_PICTURES_PER_SECOND * seconds:
        return None
    stream, part_count = _Stream(packets), 1 if seconds <= CLIP_SECONDS else round(seconds / PART_SECONDS)
    singles = np.array([wanted[0], *(time for time in stream.single_times() if time > wanted[0])])
    spans = [(start, start + WINDOW_SECONDS) for start in stream.busiest_windows(singles, part_count)]
    for spike in (one for one in stream.spikes() if one > wanted[0]):
        spans.append((singles[singles.searchsorted(spike) - 1], spike + GAP_SECONDS))
    edges = _joined(spans)
    in_spans = np.searchsorted(edges, stream.times, "right") % 2 == 1
    singles = singles[(np.searchsorted(edges, singles, "right") % 2 == 0) | np.isin(singles, edges[::2])]
    is_seen = in_spans | np.isin(stream.times, singles)
    if stream.count_undecoded(is_seen) * picture_pixels < MIN_SAVED_PIXELS * part_count:
        return None
    seen, likely_cuts = stream.times[is_seen].tolist(), stream.keyframes_that_may_cut()
    gaps = {
        time: Gap.MAY_CUT if time in likely_cuts else Gap.SAME_SHOT
        for before, time in pairwise(seen)
        if time - before > GAP_SECONDS
    }
    motion_scale = min(1.0, float(stream.activity.mean() / stream.activity[in_spans].mean())) if edges else 1.0
    return Skim(edges, frozenset(singles.tolist()), gaps, motion_scale)


class _Stream:
    """The packets in time order. A group is a keyframe and the pictures up to the next."""

    def __init__(self, packets: np.ndarray) -> None:
        self.times, self._bytes, is_key = packets["seconds"], packets["bytes"], packets["is_key"]
        self._keys = np.flatnonzero(is_key)
        self._groups = list(pairwise([*self._keys.tolist(), len(packets)]))
        dependent = self._keys if is_key.all() else np.flatnonzero(~is_key)
        self.activity = np.interp(np.arange(len(packets)), dependent, self._bytes[dependent])
        self._totals = np.cumsum([0, *self.activity])
        second_starts = self.times.clip(max=self.times[-1] - 1)
        self._activity_by_second = self._mean_activity(second_starts, 1)
        self._still_activity = STILL_RATIO * self._activity_by_second.min()
        lengths, key_bytes = np.diff([*self._keys, len(packets)]), self._bytes[self._keys]
        # An encoder puts a keyframe in before its time when the picture changes.
        self._early_keys = set(self._keys[1:][lengths[:-1] < 0.9 * lengths.max()].tolist())
        self._new_keys = self._early_keys.union(self._keys[1:][abs(np.diff(np.log(key_bytes))) > KEYFRAME_CHANGE])

    def single_times(self) -> list[float]:
        """Keyframes, and between those that are far apart enough others to leave nothing that changes unseen."""
        times = [-math.inf]
        for first, stop in self._groups:
            start, end = self.times[first], self.times[min(stop, len(self.times) - 1)]
            if first in self._new_keys or end - times[-1] > MAX_UNSEEN_SECONDS:
                times.append(start)
            if end - start > MAX_UNSEEN_SECONDS and not self._is_still(first, stop):
                evenly = np.linspace(start, end, math.ceil((end - start) / MAX_UNSEEN_SECONDS), endpoint=False)
                times += self.times[self.times.searchsorted(evenly[1:])].tolist()
        return list(dict.fromkeys(times[1:]))

    def busiest_windows(self, starts: np.ndarray, part_count: int) -> list[float]:
        """Of the possible `starts`, the one in each part after which most moves. A still part has none."""
        is_whole = starts <= self.times[-1] - WINDOW_SECONDS + MAX_UNSEEN_SECONDS / 2
        activity = self._mean_activity(starts, WINDOW_SECONDS) * np.where(is_whole, 1, 1e-3)
        moves = [not self._is_still(*group) for group in self._groups]
        activity *= np.take(moves, self.times[self._keys].searchsorted(starts + WINDOW_SECONDS / 2, "right") - 1)
        edges = starts.searchsorted(np.linspace(starts[0], self.times[-1], part_count + 1))
        parts = (slice(first, stop) for first, stop in pairwise(edges))
        return [starts[part][activity[part].argmax()] for part in parts if activity[part].any()]

    def spikes(self) -> list[float]:
        """The times of pictures of outstanding size, where a shot may start with no keyframe."""
        spikes = []
        for first, stop in self._groups:
            if len(sizes := self._bytes[first + 1 : stop]):
                least = max(SPIKE_RATIO * np.sort(sizes)[int(0.85 * (len(sizes) - 1))], self._bytes[first] / 2)
                spikes += self.times[first + 1 : stop][sizes > least].tolist()
        return spikes

    def keyframes_that_may_cut(self) -> set[float]:
        """Those that come early, and those after a steady group, where movement explains no change."""
        after_steady = (
            stop
            for first, stop in self._groups[:-1]
            if self.activity[first:stop].mean() < STEADY_SHARE * self._bytes[stop]
        )
        return {float(self.times[key]) for key in (*self._early_keys, *after_steady)}

    def count_undecoded(self, is_seen: np.ndarray) -> int:
        """A picture that is seen needs all before it in its group."""
        unneeded = (np.append(is_seen[first:stop][::-1], True).argmax() for first, stop in self._groups)
        return int(sum(unneeded))

    def _is_still(self, first: int, stop: int) -> bool:
        """No second of the group is busier than the video's stillest, and all of it is too little for a new picture."""
        is_quiet = self._activity_by_second[first:stop].max() <= self._still_activity
        return bool(is_quiet and self.activity[first:stop].sum() < self._bytes[first] and stop - first > 1)

    def _mean_activity(self, starts: np.ndarray, seconds: float) -> np.ndarray:
        firsts, stops = self.times.searchsorted(starts), self.times.searchsorted(starts + seconds, "right")
        return (self._totals[stops] - self._totals[firsts]) / (stops - firsts).clip(1)


def _joined(spans: Iterable[tuple[float, float]]) -> list[float]:
    edges: list[float] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1] + GAP_SECONDS:
            edges[-1] = max(edges[-1], float(end))
        else:
            edges += float(start), float(end)
    return edges
