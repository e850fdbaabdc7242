"""Encodes the pictures of a span as H.264."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any

import av
from av.container import OutputContainer
from av.video.frame import PictureType

from vidtext.collection.cutting.display_tags import DisplayTags
from vidtext.collection.cutting.private_data import PrivateDataFilter
from vidtext.collection.cutting.rendering import Renderer
from vidtext.collection.cutting.source import EVERY_PICTURE, TICK, Clip, Track
from vidtext.core.parallel import usable_cores
from vidtext.video.pictures import SampledPicture
from vidtext.video.selection import SLACK_SECONDS
from vidtext.video.unreadable import Unreadable

# With B-frames, an MP4 whose frames differ in length states a wrong duration.
_X264_OPTIONS = {"crf": "18", "preset": "veryfast", "bf": "0", "a53cc": "0"}
_LOOK_BACK_SECONDS = 1  # a reader gives the picture from before its start only if that stays on screen this long
_FLASH_SECONDS = 0.1  # a cut does not open with so brief a look at the picture before it, which may be another scene
_REPEAT_SECONDS = 0.25  # a held picture is sent again this often, since players show a long frame badly


class EncodedPictures:
    """Making one reads the first picture, so a bad source is refused before anything is written."""

    def __init__(self, clip: Clip, start_seconds: float, end_seconds: float, *, upright: bool) -> None:
        self._start_seconds, self._end_limit_seconds = start_seconds, end_seconds
        self._reader = clip.reader(max(0, start_seconds - _LOOK_BACK_SECONDS), end_seconds, usable_cores())
        self._pictures = self._on_screen()
        self._first = next(self._pictures)
        # An encoder may tag only its keyframes, and the video starts with one.
        self.tags = DisplayTags([self._first.picture, *([clip.first_picture().picture] if start_seconds else [])])
        self._renderer = Renderer(self._first, self.tags, upright=upright)
        self._rate = Fraction(self._reader.format.frames_per_second or 25).limit_denominator(1001)

    def close(self) -> None:
        self._pictures.close()

    def end_seconds(self) -> float:
        """Where the span ends, or the video if that is sooner."""
        return min(self._end_limit_seconds, self._reader.duration_seconds)

    def add_to(self, output: OutputContainer) -> Track:
        stream: Any = output.add_stream("libx264", self._rate, _X264_OPTIONS | self.tags.x264_options(), time_base=TICK)
        stream.codec_context.thread_type = "FRAME"  # by slices, which is the default, a core is mostly idle
        self._renderer.configure(stream)
        return self._packets(stream)

    def _packets(self, stream: av.VideoStream) -> Track:
        private_data = PrivateDataFilter("h264", None)  # x264 writes its name and settings into the first packet
        durations = {}  # x264 does not pass them on, and the last one decides how long the video is
        for frame in chain(self._frames(), [None]):
            if frame is not None:
                durations[frame.pts] = frame.duration
            for packet in stream.encode(frame):
                clean = private_data.clean_packet(packet)
                clean.stream, clean.duration = stream, durations.pop(packet.pts)
                yield clean

    def _frames(self) -> Iterator[av.VideoFrame]:
        repeat_ticks = round(max(_REPEAT_SECONDS, float(1 / self._rate)) / TICK)
        ticks = 0
        for sampled, following in pairwise(chain([self._first], self._pictures, [None])):
            assert sampled is not None
            until = round(((following.seconds if following else self._last_end(sampled)) - self._start_seconds) / TICK)
            until = max(until, ticks + 1)
            frame = self._renderer.render(sampled)
            frame.pict_type, frame.time_base = PictureType.NONE, TICK  # else x264 takes the source's type as an order
            while ticks < until:
                frame.pts, frame.duration = ticks, repeat_ticks if until - ticks >= 2 * repeat_ticks else until - ticks
                ticks += frame.duration
                yield frame

    def _last_end(self, last: SampledPicture) -> float:
        """A cut lasts at least one frame. The video's length is not asked for needlessly: that may read all of it."""
        frame_seconds = float(1 / self._rate)
        reaches_end = last.seconds + frame_seconds + SLACK_SECONDS >= self._end_limit_seconds
        return max(self._end_limit_seconds if reaches_end else self.end_seconds(), self._start_seconds + frame_seconds)

    def _on_screen(self) -> Generator[SampledPicture, None, None]:
        """The picture that is on screen at the start, and those that follow it."""
        start, held, started = self._start_seconds, None, False
        for sampled in self._reader.sampled_pictures([EVERY_PICTURE]):
            if sampled.seconds < start - SLACK_SECONDS:
                held = sampled
                continue
            if held and sampled.seconds - start > _FLASH_SECONDS:
                yield held
            held, started = None, True
            yield sampled
        if not started:
            if not held or self._reader.duration_seconds <= start:
                raise Unreadable(
                    f"it has no frame from {start:g} s on: it is {self._reader.duration_seconds:.1f} s long"
                )
            yield held
