"""Writes a span of a video as an MP4 that plays anywhere: upright H.264, with its sound as AAC."""

import heapq
import os
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import Colorspace

from vidtext.core.errors import VideoError
from vidtext.core.evidence import Sampling
from vidtext.video.container import MAX_SIDE_PIXELS, READ_ERRORS, open_stream
from vidtext.video.packets import Packets
from vidtext.video.reader import Video

EVERY_PICTURE = Sampling(frames_per_second=240, short_side_pixels=MAX_SIDE_PIXELS)
TICK = Fraction(1, 90_000)
SAMPLE_RATE = 48_000
BT709 = 1


def cut(source: str | os.PathLike[str], start_seconds: float, end_seconds: float, target: Path) -> None:
    """It is encoded anew, so it starts on the very frame, not on a keyframe."""
    with (
        Video(source, start_seconds=start_seconds, end_seconds=end_seconds, keep_bars=True) as video,
        target.open("wb") as file,
    ):
        frames = (frame for _, frame in video.frames([EVERY_PICTURE]))
        first, facts = next(frames), video.format
        with av.open(file, "w", format="mp4") as output:
            rate = Fraction(facts.frames_per_second or 25).limit_denominator(1001)
            picture: Any = output.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"}, time_base=TICK)
            context = picture.codec_context
            context.height, context.width = (max(2, side // 2 * 2) for side in first.image.shape[:2])
            context.pix_fmt = "yuv420p"
            context.colorspace = context.color_primaries = context.color_trc = BT709
            context.thread_type = "FRAME"  # by slices, which is the default, a core is mostly idle
            sound: Any = output.add_stream("aac", SAMPLE_RATE, layout="stereo") if facts.has_audio else None

            def pictures() -> Iterator[tuple[float, Any, av.VideoFrame]]:
                for frame in chain([first], frames):
                    image = av.VideoFrame.from_ndarray(frame.image, "rgb24")
                    image = image.reformat(context.width, context.height, "yuv420p", dst_colorspace=Colorspace.ITU709)
                    seconds = 0 if frame is first else frame.seconds - start_seconds
                    image.pts, image.time_base = round(seconds / TICK), TICK
                    yield seconds, picture, image

            samples = _sound(os.fspath(source), start_seconds, end_seconds) if sound else ()
            sounds = ((frame.time or 0.0, sound, frame) for frame in samples)
            try:
                for _, stream, frame in heapq.merge(pictures(), sounds, key=lambda entry: entry[0]):
                    output.mux(stream.encode(frame))
                for stream in filter(None, (picture, sound)):
                    output.mux(stream.encode(None))
            except av.FFmpegError as error:
                raise VideoError(f"{os.fspath(source)}: it cannot be cut ({error.strerror})") from error


def _sound(path: str, start_seconds: float, end_seconds: float) -> Iterator[av.AudioFrame]:
    """The first sound track's samples in the span, timed from its start. What is damaged is left out."""
    with open_stream(path) as stream:
        origin_seconds = Packets(stream, path).origin_seconds
    with open_stream(path) as stream:
        container: Any = stream.container
        if start_seconds > 2:
            with suppress(*READ_ERRORS):
                container.seek(int((origin_seconds + start_seconds - 2) * av.time_base))
        resampler, written = av.AudioResampler("fltp", "stereo", SAMPLE_RATE), 0
        total, position = round((end_seconds - start_seconds) * SAMPLE_RATE), -round(start_seconds * SAMPLE_RATE)
        for packet in container.demux(container.streams.audio[0]):
            with suppress(av.FFmpegError, ValueError):
                for frame in chain.from_iterable(map(resampler.resample, packet.decode())):
                    stamped = (
                        position
                        if frame.time is None
                        else round((frame.time - origin_seconds - start_seconds) * SAMPLE_RATE)
                    )
                    position = stamped if abs(stamped - position) > SAMPLE_RATE / 20 else position  # stamps jitter
                    if position >= total:
                        return
                    samples: Any = frame.to_ndarray()[:, max(0, written - position) : total - position]
                    if samples.size:
                        piece = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
                        piece.pts = max(position, written)
                        piece.sample_rate, piece.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
                        written = piece.pts + piece.samples
                        yield piece
                    position += frame.samples
