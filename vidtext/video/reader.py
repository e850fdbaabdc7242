"""The one way to get frames, from a file, from bytes or from arrays."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import IO, Self

import av
import numpy as np

from vidtext.core.description import VideoFacts
from vidtext.core.errors import InputError, VideoError
from vidtext.core.evidence import Frame, Sampling
from vidtext.core.parallel import usable_cores
from vidtext.video.arrays import ArrayReader
from vidtext.video.file import FileReader
from vidtext.video.folders import only_playlist_in
from vidtext.video.pictures import Shot
from vidtext.video.skimming import Skim
from vidtext.video.spooling import is_stream, spooled
from vidtext.video.unreadable import Unreadable

Source = str | os.PathLike[str] | bytes | IO[bytes] | np.ndarray | Iterable[np.ndarray] | Iterable[Frame]
Draw = Callable[[Sampling], Frame]


class Video:
    """A clip, or its part from `start_seconds` up to `end_seconds`. Times count from the whole video's start.

    A file is opened when it is first read. Whatever is wrong with it is a VideoError, "PATH: cause".
    `on_progress` is called for each packet read from a file, as a sign that work goes on.
    `track` chooses among a file's video tracks, which count from 1.
    """

    def __init__(
        self,
        source: Source,
        *,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
        threads: int | None = None,
        on_progress: Callable[[], object] | None = None,
        keep_bars: bool = False,
        track: int | None = None,
    ) -> None:
        check_track(track)
        start, end = check_range(start_seconds, end_seconds)
        self.start_seconds, self._end_limit_seconds = start, end
        self._passes = ExitStack()
        self.end_seconds = start  # where the frames read so far end
        self.skim: Skim | None = None  # that of the latest pass
        self._reader: FileReader | ArrayReader
        self._name = name_of(source)
        with named_errors(self._name):
            source = self._passes.enter_context(spooled(source)) if is_stream(source) else source
            if isinstance(source, str | os.PathLike):
                options = threads or usable_cores(), on_progress, keep_bars, track
                self._reader = FileReader(os.fspath(only_playlist_in(source) or source), start, end, *options)
            else:
                self._reader = ArrayReader(source, start, end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._passes.close()

    @property
    def duration_seconds(self) -> float:
        """The whole video's, by its timestamps."""
        with named_errors(self._name):
            return self._reader.duration_seconds

    @property
    def format(self) -> VideoFacts:
        """Known once a frame has been read. Its cuts and motion are not counted here."""
        return self._reader.format

    @property
    def warnings(self) -> list[str]:
        """The damage met so far, and how much decoded."""
        return self._reader.warnings

    @property
    def can_repeat(self) -> bool:
        """Whether it can be read again, which an iterator of arrays cannot."""
        return self._reader.can_repeat

    def frames(self, samplings: Sequence[Sampling]) -> Iterator[tuple[Sampling, Frame]]:
        """One pass in time order that serves every sampling. Equal samplings are served once."""
        return ((sampling, draw(sampling)) for wanted_by, draw in self.shots(samplings) for sampling in wanted_by)

    def shots(self, samplings: Sequence[Sampling], *, skim: bool = False) -> Iterator[tuple[list[Sampling], Draw]]:
        """Once for each picture: the samplings that want it, and a function from sampling to frame.

        With `skim`, most of a large file is passed over, and `self.skim` says what is not.
        """
        return self._passes.enter_context(closing(self._shots(list(dict.fromkeys(samplings)), skim)))

    def _draw(self, shot: Shot, sampling: Sampling) -> Frame:
        with named_errors(self._name):
            return shot.frame(sampling)

    def _shots(self, samplings: list[Sampling], skim: bool) -> Generator[tuple[list[Sampling], Draw], None, None]:
        start, served = self.start_seconds, False
        with named_errors(self._name):
            reader = self._reader
            if isinstance(reader, FileReader):
                self.skim = reader.skim = reader.plan_skim() if skim else None
            for shot in reader.shots(samplings):
                self.end_seconds, served = shot.seconds, True
                yield shot.wanted_by, partial(self._draw, shot)
            if not served:
                raise Unreadable(f"it has no frame from {start:g} s on: it is {self.duration_seconds:.1f} s long")
            self.end_seconds = max(self.end_seconds, min(self._end_limit_seconds, self.duration_seconds))


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Whatever is wrong with a source comes out as a VideoError that starts with its name."""
    try:
        yield
    except Unreadable as error:
        raise VideoError(f"{name}: {error}") from error
    except av.FFmpegError as error:
        raise VideoError(f"{name}: it cannot be decoded ({error.strerror})") from error


def name_of(source: Source) -> str:
    """For messages."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if is_stream(source):
        return name if isinstance(name := getattr(source, "name", None), str) else "the bytes given"
    return "the frames given"


def read_frames(source: Source, sampling: Sampling = Sampling()) -> Iterator[Frame]:  # noqa: B008 (frozen)
    with Video(source) as video:
        for _, frame in video.frames([sampling]):
            yield frame


def check_track(track: int | None) -> None:
    if track is not None and not (isinstance(track, int) and track >= 1):
        raise InputError(f"the track is {track!r}; video tracks count from 1")


def check_range(start_seconds: float | None, end_seconds: float | None) -> tuple[float, float]:
    start, end = start_seconds or 0.0, math.inf if end_seconds is None else end_seconds
    if not 0 <= start < math.inf:
        raise InputError(f"the start is {start:g} s; it must be 0 or more")
    if not end > start:
        raise InputError(f"the end is {end:g} s; it must be after the start, {start:g} s")
    return start, end
