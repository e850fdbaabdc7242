"""The one way to get frames, from a file, from bytes or from arrays."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import IO, Self

import numpy as np

from vidtext.core.description import VideoFacts
from vidtext.core.errors import InputError
from vidtext.core.evidence import Frame, Sampling
from vidtext.core.parallel import usable_cores
from vidtext.video.arrays import ArrayReader
from vidtext.video.file import FileReader
from vidtext.video.folders import only_playlist_in
from vidtext.video.pictures import SampledPicture
from vidtext.video.skimming import Skim
from vidtext.video.spooling import is_stream, spooled
from vidtext.video.unreadable import Unreadable, named_errors

Source = str | os.PathLike[str] | bytes | IO[bytes] | np.ndarray | Iterable[np.ndarray] | Iterable[Frame]


class Video:
    """A clip, or its part from `start_seconds` up to `end_seconds`. Times count from the whole video's start.

    A file is opened when it is first read. Whatever is wrong with it is a VideoError, "PATH: cause".
    `on_progress` is called for each packet or array that is read, as a sign that work goes on.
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
        self._start_limit_seconds, self._end_limit_seconds = start, end
        self._passes = ExitStack()
        self.end_seconds = start  # where the frames read so far end
        self._reader: FileReader | ArrayReader
        self._name = name_of(source)
        with named_errors(self._name):
            source = self._passes.enter_context(spooled(source)) if is_stream(source) else source
            if isinstance(source, str | os.PathLike):
                options = threads or usable_cores(), on_progress, keep_bars, track
                self._reader = FileReader(os.fspath(only_playlist_in(source) or source), start, end, *options)
            else:
                self._reader = ArrayReader(source, start, end, on_progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._passes.close()

    @property
    def start_seconds(self) -> float:
        """Frames that come with their own times start at the first one's, which is known once it has been read."""
        return max(self._start_limit_seconds, self._reader.origin_seconds)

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
        pictures = self.sampled_pictures(samplings)
        return ((sampling, picture.frame(sampling)) for picture in pictures for sampling in picture.wanted_by)

    def sampled_pictures(self, samplings: Sequence[Sampling], skim: Skim | None = None) -> Iterator[SampledPicture]:
        """Once for each picture that some sampling wants. With a `skim`, only for the pictures that it plans."""
        return self._passes.enter_context(closing(self._sampled_pictures(list(dict.fromkeys(samplings)), skim)))

    def plan_skim(self) -> Skim | None:
        """None if it is better read in full."""
        with named_errors(self._name):
            return self._reader.plan_skim()

    def _sampled_pictures(self, samplings: list[Sampling], skim: Skim | None) -> Generator[SampledPicture, None, None]:
        served, reader = False, self._reader
        with named_errors(self._name):
            for picture in reader.sampled_pictures(samplings, skim):
                self.end_seconds, served = picture.seconds, True
                yield picture._replace(source_name=self._name, gap=skim.gaps.get(picture.seconds) if skim else None)
            if not served:
                raise Unreadable(
                    f"it has no frame from {self.start_seconds:g} s on: it is {self.duration_seconds:.1f} s long"
                )
            last_seconds = reader.origin_seconds + self.duration_seconds
            self.end_seconds = max(self.end_seconds, min(self._end_limit_seconds, last_seconds))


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
