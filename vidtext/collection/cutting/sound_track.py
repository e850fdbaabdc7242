"""The sound of a cut or a copy: its packets as they are, or encoded as AAC."""

from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.container import OutputContainer

from vidtext.audio import Sound
from vidtext.audio.decoding import SoundDecoder
from vidtext.audio.reader import JITTER_SECONDS
from vidtext.collection.cutting.source import Track

SAMPLE_RATE = 48_000
_CODECS = ("aac", "ac3", "eac3", "mp3", "opus", "flac", "alac")  # those that suit an MP4
_PRIMING_SAMPLES = 2112  # an encoder puts up to this much before the sound starts, and players skip it


def add_encoded(
    output: OutputContainer, sound: Sound, start_seconds: float, end_seconds: float, pictures_end: Callable[[], float]
) -> Track:
    """Sound that stops early is made up with silence to where the pictures end."""
    stream: Any = output.add_stream("aac", SAMPLE_RATE, {"flags": "+bitexact"}, layout="stereo")

    def packets() -> Track:
        written = 0

        def encode(values: np.ndarray) -> list[av.Packet]:
            nonlocal written
            # The encoder refuses samples that are not numbers, which damage can leave in a file of floats.
            frame = av.AudioFrame.from_ndarray(np.nan_to_num(values.clip(-1, 1), copy=False), "fltp", "stereo")
            frame.pts, frame.sample_rate, frame.time_base = written, SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            written += frame.samples
            return stream.encode(frame)

        with closing(
            sound.samples(SAMPLE_RATE, "stereo", start_seconds=start_seconds, end_seconds=end_seconds)
        ) as heard:
            for samples in heard:
                yield from encode(samples.values)
        if written + 1 < (end_seconds - start_seconds) * SAMPLE_RATE:
            total = round((pictures_end() - start_seconds) * SAMPLE_RATE)
            while written < total:
                yield from encode(np.zeros((2, min(SAMPLE_RATE, total - written)), np.float32))
        yield from stream.encode(None)

    return packets()


def can_remux(sound: Sound) -> bool:
    """Whether it is one unbroken run of packets in one format, of which none is hidden."""
    with sound.packets() as (stream, packets):
        decoder, context = SoundDecoder(), stream.codec_context
        if context.codec.canonical_name not in _CODECS or not context.sample_rate:
            return False
        kind, next_seconds, has_ended = (context.sample_rate, context.layout.nb_channels), None, False
        for packet, seconds, recording_start_seconds, *_ in packets:
            if seconds is None or recording_start_seconds or packet.has_sidedata("new_extradata"):
                return False
            frames = decoder.decode(packet)
            if packet.is_discard or seconds < 0:
                has_ended = next_seconds is not None
                if packet.is_discard and not has_ended and not -_priming_seconds(stream) <= seconds < 0:
                    return False
                continue
            next_seconds = seconds if next_seconds is None else next_seconds
            if has_ended or decoder.codec_changed or not frames or abs(seconds - next_seconds) > JITTER_SECONDS:
                return False
            if any((frame.sample_rate, frame.layout.nb_channels) != kind for frame in frames):
                return False
            next_seconds += sum(frame.samples for frame in frames) / kind[0]
    return next_seconds is not None


def add_remuxed(output: OutputContainer, sound: Sound) -> Track:
    with sound.packets() as (source, _):
        stream = output.add_stream_from_template(source)
        stream.time_base = tick = Fraction(1, source.codec_context.sample_rate)

    def packets() -> Track:
        with sound.packets() as (source, timed):
            for packet, seconds, *_ in timed:
                if seconds is None or seconds < -_priming_seconds(source) or (packet.is_discard and seconds >= 0):
                    continue
                packet.duration = round((packet.duration or 0) * packet.time_base / tick)
                packet.pts = packet.dts = round(seconds / tick)
                packet.time_base, packet.stream = tick, stream
                yield packet

    return packets()


def _priming_seconds(stream: av.AudioStream) -> float:
    return (_PRIMING_SAMPLES + 1) / stream.codec_context.sample_rate
