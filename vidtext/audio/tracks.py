"""Chooses the sound track that a player would play."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import av
from av.stream import Disposition

from vidtext.audio.decoding import SoundDecoder
from vidtext.audio.timing import TimedPacket
from vidtext.video.container import READ_ERRORS, open_stream

_TRIAL_PACKETS = 200
_EXTRAS = Disposition.comment | Disposition.hearing_impaired | Disposition.visual_impaired


def main_sound_index(path: str, track: int | None) -> int | None:
    """The stream of the default sound track, or else of the first. One that cannot be decoded is passed over."""
    with open_stream(path, track) as pictures:
        streams = sorted(pictures.container.streams.audio, key=lambda stream: _rank(stream, pictures))
        indexes = [stream.index for stream in streams if stream.codec_context]
    return next((index for index in indexes if _decodes(path, track, index)), None)


@contextmanager
def open_sound(path: str, track: int | None, index: int) -> Iterator[av.AudioStream]:
    with open_stream(path, track) as pictures:
        yield next(stream for stream in pictures.container.streams.audio if stream.index == index)


def sound_packets(stream: av.AudioStream, *, with_others: bool = False) -> Iterator[av.Packet]:
    """Up to the end of the file, or to where it breaks off."""
    container: Any = stream.container
    streams = [one for one in container.streams.audio if one.codec_context] if with_others else [stream]
    with suppress(*READ_ERRORS):
        yield from (packet for packet in container.demux(streams) if packet.size)


def one_track(packets: Iterable[TimedPacket], main_index: int) -> Iterator[TimedPacket]:
    """The main stream's packets. A joined recording may number its sound otherwise, and then gives its first stream.

    A stream that has run beside the main one, such as another language, never stands in for it.
    """
    recording_start_seconds, playing, alternatives = 0.0, main_index, set[int]()
    for timed in packets:
        index = timed.packet.stream_index
        is_new_recording = timed.recording_start_seconds != recording_start_seconds
        if index == main_index or (is_new_recording and index not in alternatives):
            recording_start_seconds, playing = timed.recording_start_seconds, index
        if index == playing:
            yield timed
        else:
            alternatives.add(index)


def _rank(stream: av.AudioStream, pictures: av.VideoStream) -> tuple[bool, bool, bool]:
    """The lowest is the best."""
    container = pictures.container
    # A broadcast may hold several programmes. Each lists its pictures, and then its sound.
    listed_after = [other.index for other in container.streams.video if other.index < stream.index][-1:]
    is_of_another_programme = container.format.name == "mpegts" and listed_after != [pictures.index]
    return is_of_another_programme, Disposition.default not in stream.disposition, bool(stream.disposition & _EXTRAS)


def _decodes(path: str, track: int | None, index: int) -> bool:
    with open_sound(path, track, index) as stream:
        heard = (packet for packet in sound_packets(stream) if not packet.is_discard)
        return any(map(SoundDecoder().decode, islice(heard, _TRIAL_PACKETS)))
