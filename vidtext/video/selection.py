"""Chooses, from timestamps alone, which pictures serve each sampling."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from vidtext.core.evidence import Sampling
from vidtext.core.fingerprint import FINGERPRINT_SAMPLING
from vidtext.video.packets import REORDER_PACKETS, EncodedPicture
from vidtext.video.skimming import Skim

SLACK_SECONDS = 1e-3  # Matroska rounds timestamps to milliseconds


class Ticks:
    """The times at which a sampling wants a frame: `start_seconds`, then evenly on."""

    def __init__(self, sampling: Sampling, start_seconds: float) -> None:
        self._start_seconds = start_seconds
        self._rate = sampling.frames_per_second
        self.next_seconds = start_seconds

    def is_due(self, seconds: float) -> bool:
        return seconds >= self.next_seconds - SLACK_SECONDS

    def serve(self, seconds: float) -> None:
        """Move past the next tick, and any others up to `seconds`."""
        elapsed = max(seconds, self.next_seconds) - self._start_seconds + SLACK_SECONDS
        self.next_seconds = self._start_seconds + (math.floor(elapsed * self._rate) + 1) / self._rate


class _Chooser:
    """Takes pictures in time order. A tick gets the nearest keyframe in reach, else the first picture."""

    def __init__(self, sampling: Sampling, start_seconds: float) -> None:
        self._sampling = sampling
        self._ticks = Ticks(sampling, start_seconds)
        self._reach_seconds = min(sampling.tolerance_seconds, 0.5 / sampling.frames_per_second)
        self.best: EncodedPicture | None = None

    def offer(self, picture: EncodedPicture, *, is_single: bool = False) -> None:
        """A skim's single picture may be all that is seen of its shot, so it serves even when no tick is due."""
        if is_single and not self._reach_seconds and not self._ticks.is_due(picture.seconds):
            picture.wanted_by.append(self._sampling)
            return
        if self.best and picture.seconds >= self._ticks.next_seconds + self._reach_seconds - SLACK_SECONDS:
            self._take(self.best)
        if picture.seconds < self._ticks.next_seconds - self._reach_seconds - SLACK_SECONDS:
            return
        if not self.best or self._cost(picture) < self._cost(self.best):
            self.best = picture
        if not self._reach_seconds:  # no other can serve, and the next offer may be far off
            self._take(picture)

    def _cost(self, picture: EncodedPicture) -> float:
        return abs(picture.seconds - self._ticks.next_seconds) if picture.packet.is_keyframe else math.inf

    def finish(self, last_seconds: float) -> None:
        if self.best and self._ticks.is_due(last_seconds):
            self._take(self.best)

    def _take(self, picture: EncodedPicture) -> None:
        picture.wanted_by.append(self._sampling)
        self._ticks.serve(picture.seconds)
        self.best = None


def mark_wanted(
    pictures: Iterable[EncodedPicture],
    samplings: Sequence[Sampling],
    start_seconds: float,
    end_seconds: float,
    skim: Skim | None = None,
) -> Iterator[EncodedPicture]:
    """Pass pictures on in decoding order, with `wanted_by` filled in. Reading stops soon after the end."""
    choosers = [_Chooser(sampling, start_seconds) for sampling in samplings]
    waiting: deque[EncodedPicture] = deque()

    def remember() -> Iterator[EncodedPicture]:
        for picture in pictures:
            waiting.append(picture)
            if picture.shown:
                yield picture

    on_screen: EncodedPicture | None = None  # the last picture before the start
    last_seconds = -math.inf
    for picture in _in_time_order(remember()):
        if picture.seconds < start_seconds - SLACK_SECONDS:
            on_screen = picture
        else:
            # In a slide show, the picture that the start falls on may be the only one for a long while.
            if on_screen and picture.seconds >= min(start_seconds + 1, end_seconds - SLACK_SECONDS):
                on_screen.wanted_by.extend(samplings)
            on_screen = None
            if picture.seconds >= end_seconds - SLACK_SECONDS and picture.seconds > 0:
                break
            for sampling, chooser in zip(samplings, choosers, strict=True):
                if not skim or skim.serves(sampling, picture.seconds):
                    is_single = bool(skim and picture.seconds in skim.single_times) and sampling != FINGERPRINT_SAMPLING
                    chooser.offer(picture, is_single=is_single)
            last_seconds = picture.seconds
        undecided = [picture, *(chooser.best for chooser in choosers if chooser.best)]
        settled_seconds = min(candidate.seconds for candidate in undecided)
        while waiting and (waiting[0].seconds < settled_seconds or not waiting[0].shown):
            yield waiting.popleft()
    if on_screen and on_screen.end_seconds > start_seconds + SLACK_SECONDS:
        on_screen.wanted_by.extend(samplings)
    for chooser in choosers:
        chooser.finish(last_seconds)
    yield from waiting


def _in_time_order(pictures: Iterable[EncodedPicture]) -> Iterator[EncodedPicture]:
    heap: list[tuple[float, int, EncodedPicture]] = []
    for number, picture in enumerate(pictures):
        heapq.heappush(heap, (picture.seconds, number, picture))
        if len(heap) > REORDER_PACKETS:
            yield heapq.heappop(heap)[-1]
    yield from (picture for *_, picture in sorted(heap))
