"""The one way to get a video's sound."""

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

import av
import numpy as np

from vidtext.audio.decoding import SoundDecoder
from vidtext.audio.resampling import Resampler
from vidtext.audio.timing import TimedPacket, timed_packets
from vidtext.audio.tracks import main_sound_index, one_track, open_sound, sound_packets
from vidtext.video.container import READ_ERRORS, open_stream
from vidtext.video.folders import only_playlist_in
from vidtext.video.packets import Packets
from vidtext.video.reader import check_range, check_track
from vidtext.video.unreadable import named_errors

JITTER_SECONDS = 0.03  # timestamps are rounded, so sound this near to its stamp is played without a break
_WARM_UP_SECONDS = 1  # a decoder needs the packets before those that are wanted


class Samples(NamedTuple):
    values: np.ndarray  # float32, channels x samples
    start_seconds: float


class Sound:
    """The sound that a player plays with a file's pictures. `track` counts video tracks from 1, as for `Video`.

    Whatever is wrong with the file is a VideoError, "PATH: cause".
    """

    def __init__(self, path: str | os.PathLike[str], *, track: int | None = None) -> None:
        check_track(track)
        self._path, self._track = os.fspath(only_playlist_in(path) or path), track
        with named_errors(self._path):
            self._index = main_sound_index(self._path, track)

    @property
    def exists(self) -> bool:
        """Whether the file has a sound track that can be decoded."""
        return self._index is not None

    def samples(
        self, sample_rate: int, layout: str, *, start_seconds: float | None = None, end_seconds: float | None = None
    ) -> Generator[Samples, None, None]:
        """Short blocks, each following the last, from the start up to the end or to where the sound stops.

        `layout` is FFmpeg's name for the channels, such as "mono" or "stereo". A late start, a dropout and damage
        are silence of their own length.
        """
        start, end = check_range(start_seconds, end_seconds)
        if not self.exists:
            return
        written = round(start * sample_rate)
        last = round(min(end * sample_rate, 2**62))
        channels = av.AudioLayout(layout).nb_channels
        with named_errors(self._path), closing(self._placed(sample_rate, layout, start)) as blocks:
            for position, values in blocks:
                while (missing := min(position, last) - written) > 0:
                    yield Samples(np.zeros((channels, min(missing, sample_rate)), np.float32), written / sample_rate)
                    written += min(missing, sample_rate)
                if written >= last:
                    return
                if (values := values[:, written - position : last - position]).size:
                    yield Samples(values, written / sample_rate)
                    written += values.shape[1]

    @contextmanager
    def packets(self, from_seconds: float = 0.0) -> Iterator[tuple[av.AudioStream, Iterator[TimedPacket]]]:
        """The track, which must exist, and its packets from `from_seconds` or earlier."""
        assert self._index is not None
        for seek_seconds in (from_seconds, 0.0):  # an index may be missing or wrong
            with ExitStack() as files:
                pictures = Packets(files.enter_context(open_stream(self._path, self._track)), self._path)
                stream = files.enter_context(open_sound(self._path, self._track, self._index))
                if (packets := _from(seek_seconds, stream, pictures)) is not None:
                    yield stream, one_track(timed_packets(packets, pictures), self._index)
                    return

    def _placed(self, rate: int, layout: str, start_seconds: float) -> Generator[tuple[int, np.ndarray], None, None]:
        """Blocks with the numbers of their first samples. They may overlap, and leave gaps."""
        resampler, position, last = Resampler(rate, layout), 0, 2**62
        next_seconds, recording_start_seconds = 0.0, None

        def place(blocks: list[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
            nonlocal position
            for values in blocks:
                if position < last:  # a recording's sound may outlast its pictures, and must not cover the next one's
                    yield position, values[:, : last - position]
                position += values.shape[1]

        with self.packets(start_seconds - _WARM_UP_SECONDS) as (_, packets):
            for frame, seconds, timed in _frames(packets, start_seconds - _WARM_UP_SECONDS):
                is_new = timed.recording_start_seconds != recording_start_seconds
                if is_new and seconds is None:
                    seconds = timed.recording_start_seconds
                if seconds is not None and (is_new or abs(seconds - next_seconds) > JITTER_SECONDS):
                    yield from place(resampler.flush())
                    next_seconds, position = seconds, round(seconds * rate)
                recording_start_seconds = timed.recording_start_seconds
                last = round(min(timed.recording_end_seconds * rate, 2**62))
                yield from place(resampler.convert(frame))
                next_seconds += frame.samples / frame.sample_rate
            yield from place(resampler.flush())


def _frames(
    packets: Iterator[TimedPacket], from_seconds: float
) -> Iterator[tuple[av.AudioFrame, float | None, TimedPacket]]:
    """Each decoded frame with its time, if it has one, and its packet. Earlier packets are not decoded."""
    decoder, started, follows_a_frame = SoundDecoder(), False, False
    for timed in packets:
        packet, seconds = timed.packet, timed.seconds
        length_seconds = float((packet.duration or 0) * (packet.time_base or 0))
        started = started or seconds is None or seconds + length_seconds >= from_seconds
        frames = decoder.decode(packet) if started else []
        seconds, follows_a_frame = None if timed.is_time_reckoned and follows_a_frame else seconds, bool(frames)
        for frame in frames:
            if seconds is None or frame.pts is None or packet.pts is None:
                yield frame, None, timed
            else:  # the decoder moves a frame's stamp past the samples that the file tells it to skip
                yield frame, seconds + float((frame.pts - packet.pts) * packet.time_base), timed
                seconds = None  # the packet's other frames follow this one


def _from(seconds: float, stream: av.AudioStream, pictures: Packets) -> Iterator[av.Packet] | None:
    """The packets from that time or earlier, with the pictures moved there too. None if seeking went wrong."""
    if seconds <= 0 or not pictures.is_indexed:
        return sound_packets(stream, with_others=pictures.is_broadcast)
    container: Any = stream.container
    stamp_seconds = seconds + pictures.origin_seconds
    try:
        container.seek(int(min(stamp_seconds * av.time_base, 2.0**62)))
    except READ_ERRORS:
        return None
    rest = sound_packets(stream)
    head = list(islice(rest, 1))
    is_early_enough = any(one.pts is not None and one.pts * one.time_base <= stamp_seconds for one in head)
    return chain(head, rest) if is_early_enough and pictures.seek(seconds) else None
