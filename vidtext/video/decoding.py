"""Decodes the wanted pictures, and as few others as the codec allows."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import av

from vidtext.evidence import Sampling
from vidtext.video.container import MAX_PIXELS, check_size
from vidtext.video.packets import Coded, Packets

_MAX_HELD_BYTES = 64 << 20
_THREADS_PAY_FROM_PIXELS = 400_000
_MAX_PIXELS_IN_FLIGHT = 40_000_000  # each decoding thread holds a frame of its own


class Decoded(NamedTuple):
    picture: av.VideoFrame
    seconds: float
    wanted_by: list[Sampling]


class Damaged(Exception):
    """The quick way met a picture that did not decode cleanly."""


@dataclass
class Tally:
    """How many pictures a thorough decoding was given, and how many came out whole."""

    given: int = 0
    whole: int = 0
    from_seconds: float = math.inf


class Decoder:
    """With a `tally`, it decodes every picture and goes on past damage. Without, it skips, or raises Damaged.

    Damage is concealed differently by different numbers of threads, so the thorough way uses one.
    """

    def __init__(self, packets: Packets, threads: int, tally: Tally | None = None) -> None:
        self._context = context = packets.stream.codec_context
        pixels = context.width * context.height
        single = tally or pixels < _THREADS_PAY_FROM_PIXELS
        context.thread_count = 1 if single else max(1, min(threads, 8, _MAX_PIXELS_IN_FLIGHT // pixels))
        context.thread_type = "AUTO"
        context.options = {"max_pixels": str(MAX_PIXELS)}
        context.open()
        self._tally = tally
        self._stamped = packets.stamped
        self._inside: list[tuple[float, int, Coded]] = []  # a heap of what went in and has not come out
        self._fed = 0
        self._owed: list[Sampling] = []  # their picture was lost, so they get the next

    def decode(self, pictures: Iterable[Coded]) -> Iterator[Decoded]:
        """The wanted pictures in time order. Packets are held back until one of them is wanted."""
        held: list[Coded] = []  # since the last keyframe, and not fed yet
        earlier: list[Coded] = []  # likewise, of the group before it
        key_seconds, held_bytes, gap = -math.inf, 0, False
        for picture in pictures:
            if picture.packet.is_keyframe:
                gap |= bool(earlier)
                earlier, held, key_seconds, held_bytes = held, [], picture.seconds, 0
            held.append(picture)
            held_bytes += picture.packet.size
            if not (picture.wanted_by or held_bytes > _MAX_HELD_BYTES or (self._tally and self._fed)):
                continue
            # In an open group, pictures shown before the keyframe lean on the group before.
            if picture.seconds < key_seconds:
                held = earlier + held
            else:
                gap |= bool(earlier)
            if gap:
                yield from self._drain()
                held = [later for later in held if later.seconds >= held[0].seconds]
            for due in held:
                yield from self._feed(due)
            earlier, held, held_bytes, gap = [], [], 0, False
        yield from self._drain()

    def _feed(self, picture: Coded) -> Iterator[Decoded]:
        self._fed += 1
        picture.packet.pts = self._fed  # it comes back on the frame, and says which picture that is
        if picture.shown:
            heapq.heappush(self._inside, (picture.seconds, self._fed, picture))
            if self._tally:
                self._tally.given += 1
                self._tally.from_seconds = min(self._tally.from_seconds, picture.seconds)
        skip = self._stamped and not self._tally and not picture.wanted_by
        self._context.skip_frame = "NONREF" if skip else "DEFAULT"
        yield from self._receive(picture.packet)

    def _drain(self) -> Iterator[Decoded]:
        if self._fed:
            yield from self._receive(None)
            self._context.flush_buffers()
        while self._inside:
            self._lose(heapq.heappop(self._inside)[-1])

    def _receive(self, packet: av.Packet | None) -> Iterator[Decoded]:
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError as error:
            check_size(self._context.width, self._context.height)
            if not self._tally:
                raise Damaged from error
            return
        for frame in frames:
            if not (picture := self._identify(frame)):
                continue
            if self._tally:
                self._tally.whole += not frame.is_corrupt
            elif frame.is_corrupt:
                raise Damaged
            if wanted_by := list(dict.fromkeys(self._owed + picture.wanted_by)):
                self._owed = []
                yield Decoded(frame, picture.seconds, wanted_by)

    def _identify(self, frame: av.VideoFrame) -> Coded | None:
        """Frames come out in time order, so whatever is earlier and still inside will never come."""
        if self._stamped and all(number != frame.pts for _, number, _ in self._inside):
            return None
        while self._inside:
            _, number, picture = heapq.heappop(self._inside)
            if number == frame.pts or not self._stamped:
                return picture
            self._lose(picture)
        return None

    def _lose(self, picture: Coded) -> None:
        if picture.wanted_by and not self._tally:
            raise Damaged
        self._owed = list(dict.fromkeys(self._owed + picture.wanted_by))
