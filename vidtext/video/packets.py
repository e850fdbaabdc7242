"""A stream's packets, each with the time at which it is shown, without decoding any."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import NamedTuple, cast

import av
from av.container import InputContainer

from vidtext.core.evidence import Sampling
from vidtext.video.container import READ_ERRORS, Unreadable
from vidtext.video.holes import Holes
from vidtext.video.splices import is_spliced, may_be_joined_matroska

REORDER_PACKETS = 32  # no codec shows a picture further than this from its place in the stream
# Xvid packs two pictures in one packet, then adds an empty one that may claim to be a keyframe.
_PLACEHOLDER_BYTES = 19
_INDEXED_FORMATS = ("mov", "matroska", "avi")
_BROADCAST_FORMATS = ("mpegts", "mpeg", "live_flv", "dhav")  # their clocks can leap
_LEAP_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 3600  # a clock that is set back can show as a leap of a day, since it wraps around
_UNSTAMPED_FORMATS = ("avi", "asf", "h264", "hevc", "vvc")  # these store no presentation times


@dataclass(eq=False, slots=True)
class EncodedPicture:
    """A picture that is not decoded yet."""

    packet: av.Packet
    seconds: float
    end_seconds: float
    shown: bool  # an edit list hides pictures that others need
    wanted_by: list[Sampling] = field(default_factory=list)


class Clock(NamedTuple):
    """The timestamps of one recording in a file. Each join or reset starts another."""

    position: int  # the byte at which its first picture lies
    start_seconds: float
    shift_seconds: float  # a timestamp, in seconds, plus this is the time in the video


class _Reading(NamedTuple):
    """The clock at a packet, and where in the file that is."""

    seconds: float
    position: int | None


class Packets:
    """Iterates once, in decoding order. Time starts at 0, keeps pauses, and runs on across joins and clock resets."""

    def __init__(self, stream: av.VideoStream, path: str, on_packet: Callable[[], object] | None = None) -> None:
        self.stream = stream
        self._path = path
        self._on_packet = on_packet
        self._container = cast(InputContainer, stream.container)
        self._format = self._container.format.name.split(",")[0]
        self.has_true_stamps = self._format not in _UNSTAMPED_FORMATS
        self.is_broadcast = self._format in _BROADCAST_FORMATS
        self.reordered = False  # whether the timestamps have shown pictures to be stored out of order
        self.end_seconds = 0.0  # of the packets read so far
        self.exhausted = False
        self.cut_short = False
        self.holes = Holes(self._format == "matroska" and len(self._container.streams.video) == 1)
        self._broke_off = False
        self._unit_seconds = float(stream.time_base or 1)
        # With no stamps, the average is a default, or counts an AVI's empty frames.
        stated_rate = stream.average_rate if self.has_true_stamps else None
        self.frames_per_second = round(float(stated_rate or stream.guessed_rate or 0), 3) or None
        self._frame_seconds = 1 / float(stream.guessed_rate or stream.average_rate or 25)
        self._other_streams_end_seconds = 0.0
        rest = self._demux()
        head = list(islice(rest, REORDER_PACKETS))
        if any(packet.has_sidedata("encryption_info") for packet in head):
            raise Unreadable("its video is encrypted (DRM)")
        # Only the first packet names the x264 that wrote the stream, whose old faults the decoder must allow for.
        named = re.search(rb"x264 - core (\d+)", bytes(head[0])) if head else None
        self.x264_build = named[1].decode() if named else None
        self._packets: Iterator[av.Packet] = chain(head, rest)
        stamps = [stamp for p in head if not p.is_discard and (stamp := self._stamp(p)) is not None]
        keys = [stamp for p in head if p.is_keyframe and (stamp := self._stamp(p)) is not None]
        # Time starts at the first keyframe, since pictures before it cannot be decoded.
        self.origin_seconds = max([min(stamps, default=0.0), *keys[:1]])
        self.clocks = [Clock(0, 0.0, -self.origin_seconds)]  # of the packets read so far

    @cached_property
    def is_indexed(self) -> bool:
        """Whether it has an index to seek by. That of joined files covers only the first."""
        is_joined = self._format == "matroska" and may_be_joined_matroska(self._path)
        return self._format in _INDEXED_FORMATS and not is_joined

    def seek(self, seconds: float) -> bool:
        """Skip to a keyframe at or before `seconds`, where there is an index. False if it proves wrong."""
        if seconds <= 0 or not self.is_indexed:
            return True
        with suppress(*READ_ERRORS):
            target = min((seconds + self.origin_seconds) / self._unit_seconds, 2.0**62)
            self._container.seek(int(target), stream=self.stream)
            rest, self.holes = self._demux(), Holes(self.holes.is_watching)
            if (first := next(rest, None)) and first.is_keyframe and (stamp := self._stamp(first)) is not None:
                self._packets = chain([first], rest)
                return stamp - self.origin_seconds <= seconds
        return False

    def __iter__(self) -> Iterator[EncodedPicture]:
        last, seconds, latest_seconds = None, -self._frame_seconds, -math.inf
        for packet, following in pairwise(chain(self._packets, [None])):
            assert packet is not None
            if (stamp := self._stamp(packet)) is None:
                seconds += self._frame_seconds
            else:
                reading = _Reading(self._decoding_seconds(packet), packet.pos)
                leaps = last is not None and self._is_another_clock(last, packet, following)
                seconds, last = round(stamp + self.clocks[-1].shift_seconds, 6), reading
                if leaps or (packet.is_keyframe and seconds < latest_seconds and not packet.is_discard):
                    seconds = self.end_seconds
                    self.clocks.append(Clock(packet.pos or self.clocks[-1].position, seconds, seconds - stamp))
            self.reordered |= seconds < latest_seconds
            self.holes.add_picture(packet, seconds - latest_seconds)
            if not packet.is_discard:
                latest_seconds = max(latest_seconds, seconds)
            shown = seconds >= 0 and not packet.is_discard
            until = round(seconds + ((packet.duration or 0) * self._unit_seconds or self._frame_seconds), 6)
            if shown:
                self.end_seconds = max(self.end_seconds, until)
            self.cut_short = packet.is_corrupt
            if self._on_packet:
                self._on_packet()
            yield EncodedPicture(packet, seconds, until, shown)
        self.exhausted = True
        self.cut_short |= self._broke_off

    def _is_another_clock(self, last: _Reading, packet: av.Packet, following: av.Packet | None) -> bool:
        """Whether the clock was reset since the last packet. A pause or a lost signal is no reset."""
        leap = self._decoding_seconds(packet) - last.seconds
        if not self.is_broadcast or -1 < leap < _LEAP_SECONDS:
            return False
        is_stray = following is not None and self._decoding_seconds(following) < self._decoding_seconds(packet) - 1
        if is_stray or not 0 < leap <= _LONGEST_PAUSE_SECONDS:
            return True
        if self._format != "mpegts" or not packet.is_keyframe or packet.pos is None:  # a recording starts with one
            return False
        return is_spliced(self._path, last.position or 0, packet.pos)

    def _decoding_seconds(self, packet: av.Packet) -> float:
        """When it is decoded, which only ever rises. NaN if it does not say."""
        stamp = packet.pts if packet.dts is None else packet.dts
        return math.nan if stamp is None else stamp * self._unit_seconds

    def missing_seconds(self) -> float:
        """How much the header promises beyond the last packet, once all are read."""
        promised, found = self._stated_end_seconds(), self.end_seconds + self.origin_seconds
        if promised is None:  # the file's own length is that of its longest stream, perhaps the sound
            promised = (self._container.duration or 0) / av.time_base
            found = max(found, self._other_streams_end_seconds)
        missing = promised - found
        return missing if missing > (0 if self.cut_short else max(0.5, 3 * self._frame_seconds)) else 0.0

    def _stated_end_seconds(self) -> float | None:
        if self._format == "avi":  # FFmpeg shrinks an AVI's duration to fit the file, but not its frame count
            return self.stream.frames * self._unit_seconds
        if self._format == "mov":
            return ((self.stream.start_time or 0) + (self.stream.duration or 0)) * self._unit_seconds
        return None if self._format in ("matroska", "flv") else 0.0

    def _stamp(self, packet: av.Packet) -> float | None:
        stamp = packet.pts if self.has_true_stamps and packet.pts is not None else packet.dts
        return None if stamp is None else stamp * self._unit_seconds

    def _demux(self) -> Iterator[av.Packet]:
        streams = [
            self.stream,
            *(self._container.streams.audio if self._stated_end_seconds() is None else ()),
        ]
        try:
            for packet in self._container.demux(tuple(streams)):
                self.holes.add_bytes(packet)
                if packet.size and packet.stream_index == self.stream.index:
                    if packet.size <= _PLACEHOLDER_BYTES and self.stream.codec_context.name == "mpeg4":
                        packet.is_keyframe = False
                    yield packet
                elif packet.pts is not None and packet.time_base:
                    self._other_streams_end_seconds = float(packet.pts * packet.time_base)
        except READ_ERRORS:
            self._broke_off = True
