"""Reads frames that the caller has already decoded."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from numbers import Real
from typing import Any

import av
import numpy as np

from vidtext.core.description import VideoFacts
from vidtext.core.evidence import Frame, Sampling
from vidtext.video.bars import PROBE_SIDE_PIXELS, content_box
from vidtext.video.container import check_size
from vidtext.video.pictures import Converter, SampledPicture
from vidtext.video.selection import SLACK_SECONDS, Ticks
from vidtext.video.unreadable import Unreadable

_BAR_PROBES = 4


class ArrayReader:
    """Bare arrays count as one a second. The duration is that of the frames seen so far, from the first one's time."""

    def __init__(
        self, source: Iterable[Any], start_seconds: float, end_seconds: float, on_frame: Callable[[], object] | None
    ) -> None:
        if not isinstance(source, Iterable):
            raise Unreadable(f"got {type(source).__name__}; give a path, bytes, a file object, or RGB arrays")
        if (shape := getattr(source, "shape", None)) is not None and len(shape) != 4:
            raise Unreadable(f"the shape is {tuple(shape)}; it must be frames x height x width x 3")
        self._source, self._on_frame = source, on_frame
        self._start_seconds, self._end_seconds = start_seconds, end_seconds
        self.origin_seconds, self.duration_seconds, self.format = 0.0, 0.0, VideoFacts(0, 0)
        self.warnings: list[str] = []
        self.can_repeat = not isinstance(source, Iterator)

    def plan_skim(self) -> None:
        """Arrays need no decoding, so there is nothing to save."""

    def sampled_pictures(self, samplings: Sequence[Sampling], skim: object = None) -> Iterator[SampledPicture]:
        rest = self._in_range()
        head = list(islice(rest, _BAR_PROBES))  # a stream cannot be read twice
        probe = Converter(PROBE_SIDE_PIXELS)
        crop = content_box(probe.convert(_picture(frame)) for frame in head)
        ticks = {s: Ticks(s, max(self._start_seconds, self.origin_seconds)) for s in samplings}
        converters = {s: Converter(s.short_side_pixels, crop) for s in samplings}
        for frame in chain(head, rest):
            if due := [sampling for sampling in samplings if ticks[sampling].is_due(frame.seconds)]:
                for sampling in due:
                    ticks[sampling].serve(frame.seconds)
                yield SampledPicture(_picture(frame), frame.seconds, 1.0, due, converters)

    def _in_range(self) -> Iterator[Frame]:
        last_seconds = None
        for number, item in enumerate(self._source):
            frame = _checked(item, number)
            if last_seconds is not None and frame.seconds < last_seconds:
                raise Unreadable(f"frame {number} is at {frame.seconds} s, before the one at {last_seconds} s")
            if self._on_frame:
                self._on_frame()
            self.origin_seconds = self.origin_seconds if number else frame.seconds
            elapsed = frame.seconds - self.origin_seconds
            self.duration_seconds = elapsed + (1 if last_seconds is None else frame.seconds - last_seconds)
            last_seconds, rate = frame.seconds, round(number / elapsed, 3) if elapsed else None
            self.format = VideoFacts(frame.image.shape[1], frame.image.shape[0], rate)
            if frame.seconds >= self._end_seconds - SLACK_SECONDS:
                if not hasattr(self._source, "__len__"):  # a camera's stream has no end to look for
                    return
            elif frame.seconds >= self._start_seconds - SLACK_SECONDS:
                yield frame
        if last_seconds is None:
            raise Unreadable("there are no frames")


def _checked(item: Any, number: int) -> Frame:
    image, seconds = (item.image, item.seconds) if isinstance(item, Frame) else (item, number)
    if isinstance(image, str) or hasattr(image, "__fspath__"):
        raise Unreadable(f"frame {number} is a path; `describe_many` takes several clips")
    try:
        image = np.asarray(image).copy()  # readers reuse their buffers
    except (TypeError, ValueError) as error:
        raise Unreadable(f"frame {number} is not an array: {error}") from error
    if image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise Unreadable(f"frame {number} has the shape {image.shape}; it must be height x width x 3 (RGB)")
    if image.dtype != np.uint8:
        raise Unreadable(f"frame {number} holds {image.dtype}; it must hold uint8, from 0 to 255")
    if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
        raise Unreadable(f"frame {number} is at {seconds!r}; it must be at 0 seconds or more")
    check_size(image.shape[1], image.shape[0])
    return Frame(image, float(seconds))


def _picture(frame: Frame) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(frame.image), format="rgb24")
