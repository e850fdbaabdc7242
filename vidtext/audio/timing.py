"""Gives each sound packet its time on the pictures' clock."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import av

from vidtext.video.packets import REORDER_PACKETS, EncodedPicture, Packets

_INTERLEAVING_SECONDS = 1.5  # sound lies in a file about this near to the pictures that it goes with
_STRAY_SECONDS = 10  # in a broadcast, a timestamp this far from those pictures is wrong


class TimedPacket(NamedTuple):
    packet: av.Packet
    seconds: float | None  # None if it has no timestamp to trust, and so follows the one before it
    recording_start_seconds: float
    recording_end_seconds: float  # infinite until the next recording is near
    # A broadcast stamps only the first of several packets. FFmpeg reckons the others' times from the first
    # recording's sample rate, which is wrong after a change of rate.
    is_time_reckoned: bool


def timed_packets(sound: Iterable[av.Packet], pictures: Packets) -> Iterator[TimedPacket]:
    """Where recordings are joined, timestamps repeat. The pictures beside a packet show which recording it is of."""
    nearby = _NearbyPictures(pictures)
    clocks, current, last_stamps = pictures.clocks, 0, dict[int, float]()
    for packet in sound:
        nearby.move_to(packet.pos)
        seconds, is_reckoned = None, pictures.is_broadcast and packet.pos is None
        if packet.pts is not None and packet.time_base:
            stamp = float(packet.pts * packet.time_base)
            if not is_reckoned:
                # A recording's sound may lie before its first picture. Its timestamps then step back before the join.
                stepped_back = stamp < last_stamps.get(packet.stream_index, stamp) and current + 1 < len(clocks)
                current = _recording(stamp, nearby, pictures, current, current + stepped_back)
                last_stamps[packet.stream_index] = stamp
            seconds = stamp + clocks[current].shift_seconds
            if pictures.is_broadcast and nearby.distance_seconds(seconds) > _STRAY_SECONDS:
                seconds = None
        end_seconds = clocks[current + 1].start_seconds if current + 1 < len(clocks) else math.inf
        yield TimedPacket(packet, seconds, clocks[current].start_seconds, end_seconds, is_reckoned)


class _NearbyPictures:
    """Reads the pictures' packets a little ahead of a place in the file, so that a join is known before it comes."""

    def __init__(self, pictures: Packets) -> None:
        self._pictures = iter(pictures)
        self._ahead: deque[EncodedPicture] = deque()
        self._before_seconds = -math.inf
        self.position = 0

    def move_to(self, position: int | None) -> None:
        self.position = position or self.position
        while True:
            if self._ahead and (self._ahead[0].packet.pos or 0) <= self.position:
                self._before_seconds = self._ahead.popleft().seconds
            elif len(self._ahead) < REORDER_PACKETS and (picture := next(self._pictures, None)):
                self._ahead.append(picture)
            else:
                return

    def distance_seconds(self, seconds: float) -> float:
        """From a time to the span between the pictures on either side of the place, which may be a long pause."""
        after_seconds = self._ahead[0].seconds if self._ahead else math.inf
        return max(0, self._before_seconds - seconds, seconds - after_seconds)


def _recording(stamp: float, nearby: _NearbyPictures, pictures: Packets, current: int, likely: int) -> int:
    """The number of the clock that the packet's place suggests, unless another suits its timestamp far better."""
    clocks = pictures.clocks
    numbers = range(current, len(clocks))
    likely = max([likely, *(number for number in numbers if clocks[number].position <= nearby.position)])

    def misfit_seconds(number: int) -> float:
        return nearby.distance_seconds(stamp + clocks[number].shift_seconds) + _INTERLEAVING_SECONDS * (
            number != likely
        )

    return min(numbers, key=misfit_seconds)
