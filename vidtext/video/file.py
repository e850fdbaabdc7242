"""Reads a video file: packets, then selection, decoding and conversion."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import takewhile

import numpy as np

from vidtext.core.description import VideoFacts
from vidtext.core.evidence import WHOLE, Sampling
from vidtext.video.bars import PROBE_SIDE_PIXELS, content_box
from vidtext.video.container import find_tracks, open_stream
from vidtext.video.damage import DamageCounter
from vidtext.video.decoding import Damaged, DecodedPicture, Decoder
from vidtext.video.framing import Framing
from vidtext.video.halving import Halves
from vidtext.video.packets import EncodedPicture, Packets
from vidtext.video.pictures import Converter, SampledPicture, shown_size
from vidtext.video.playlists import count_missing_segments
from vidtext.video.selection import mark_wanted
from vidtext.video.skimming import Skim, plan_skim
from vidtext.video.unreadable import Unreadable

_BAR_PROBES = 4
_TOO_DAMAGED = "it is too damaged: none of its frames can be decoded"


class FileReader:
    can_repeat, origin_seconds = True, 0.0

    def __init__(
        self,
        path: str,
        start_seconds: float,
        end_seconds: float,
        threads: int,
        on_packet: Callable[[], object] | None,
        keep_bars: bool,
        track: int | None,
    ) -> None:
        self._path, self._keep_bars, self._track = path, keep_bars, track
        self.format = VideoFacts(0, 0)
        self._range = (start_seconds, end_seconds)
        self._threads = threads
        self._on_packet = on_packet
        self._duration_seconds: float | None = None
        self._track_warning: str | None = None
        self._cut_warning: str | None = None
        self._hole_warning: str | None = None
        self._damage = DamageCounter()

    @property
    def duration_seconds(self) -> float:
        if self._duration_seconds is None:
            with self._packets(math.inf) as packets:
                for _ in packets:
                    pass
                self._note_end(packets)
        return self._duration_seconds or 0.0

    @property
    def warnings(self) -> list[str]:
        warnings, damage = (
            [one for one in (self._track_warning, self._cut_warning, self._hole_warning) if one],
            self._damage,
        )
        if damage.shows_damage and not (self._cut_warning and damage.faults == 1):  # a cut spoils one packet
            since = f" from {damage.from_seconds:.1f} s on" if damage.from_seconds >= 0.05 else ""
            share = math.floor(100 * damage.whole / damage.given)
            frames = f"{damage.whole} of {damage.given} frames{since} ({share}%)"
            warnings.append(f"the video is damaged: {frames} decoded cleanly")
        return warnings

    def plan_skim(self) -> Skim | None:
        """Reads the packets, and decodes none. A file that shows damage is not skimmed."""

        def sound(packets: Packets) -> Iterator[EncodedPicture]:
            framing = Framing(packets.stream)
            for picture in takewhile(lambda picture: picture.seconds < self._range[1], packets):
                if framing.is_broken(picture.packet):
                    raise Damaged
                if picture.shown:
                    yield picture
            if packets.exhausted:
                self._note_end(packets)

        with suppress(Damaged), self._packets(self._range[0]) as packets:
            context = packets.stream.codec_context
            return plan_skim(sound(packets), context.width * context.height, self._range[0])
        return None

    def sampled_pictures(self, samplings: Sequence[Sampling], skim: Skim | None = None) -> Iterator[SampledPicture]:
        converters: dict[Sampling, Converter] = {}
        with closing(self._best_pictures(samplings, skim)) as pictures:
            for decoded in pictures:
                if not converters:
                    width, height = shown_size(decoded.picture, decoded.pixel_aspect)
                    self.format = replace(self.format, width=width, height=height)
                    crop = WHOLE if self._keep_bars else content_box(self._bar_probes(decoded))
                    converters = {s: Converter(s.short_side_pixels, crop, both_eyes=self._keep_bars) for s in samplings}
                seconds, wanted_by = (
                    max(decoded.seconds, self._range[0]),
                    sorted(decoded.wanted_by, key=samplings.index),
                )
                yield SampledPicture(
                    decoded.picture, seconds, decoded.pixel_aspect, wanted_by, converters, Halves(decoded.picture)
                )
        if not converters and self._range[0] < max(self.duration_seconds, 1e-6):
            raise Unreadable(_TOO_DAMAGED if self._damage.faults else "none of its frames can be decoded")

    def _best_pictures(self, samplings: Sequence[Sampling], skim: Skim | None) -> Generator[DecodedPicture, None, None]:
        for lenient in (False, True):
            self._damage = damage = DamageCounter(lenient)
            served = served_before_damage = False
            with closing(self._decode(samplings, damage, skim)) as pictures:
                for decoded in pictures:
                    served = True
                    served_before_damage |= not damage.faults
                    yield decoded
            if damage.is_hopeless and not served_before_damage:
                raise Unreadable(_TOO_DAMAGED)
            if served or not damage.is_light:
                return

    def _bar_probes(self, first: DecodedPicture) -> Iterator[np.ndarray]:
        """The first picture and then, if that leaves room for bars, a few from further on."""
        converter = Converter(PROBE_SIDE_PIXELS)
        yield converter.convert(first.picture, first.pixel_aspect)
        span_seconds = max(min(self._range[1], self.duration_seconds) - self._range[0], 0.1)
        probes = Sampling(_BAR_PROBES / span_seconds, PROBE_SIDE_PIXELS, tolerance_seconds=span_seconds)
        for later in self._decode([probes], DamageCounter(), None, first.seconds):
            yield converter.convert(later.picture, later.pixel_aspect)

    def _decode(
        self, samplings: Sequence[Sampling], damage: DamageCounter, skim: Skim | None, after_seconds: float = -math.inf
    ) -> Generator[DecodedPicture, None, None]:
        """Decode only what is needed until damage is met, and every picture from there on."""

        def still_wanted(packets: Packets, skim: Skim | None) -> Iterator[EncodedPicture]:
            served_seconds = after_seconds
            for picture in mark_wanted(packets, samplings, *self._range, skim):
                if picture.seconds <= served_seconds:
                    picture.wanted_by.clear()
                yield picture

        largest = max(sampling.short_side_pixels for sampling in samplings)
        for counter in (None, damage):
            with suppress(Damaged), self._packets(self._range[0]) as packets:
                wanted = still_wanted(packets, None if counter else skim)
                for decoded in Decoder(packets, self._threads, largest, counter).decode(wanted):
                    after_seconds = decoded.seconds
                    yield decoded
                if packets.exhausted:
                    self._note_end(packets)
                return

    @contextmanager
    def _packets(self, from_seconds: float) -> Iterator[Packets]:
        with open_stream(self._path, self._track) as stream:
            if self._track is None and len(stream.container.streams.video) > 1:
                self._choose_track()
            packets, has_audio = Packets(stream, self._path, self._on_packet), bool(stream.container.streams.audio)
            known: dict = {"has_audio": has_audio, "codec": stream.codec_context.codec.canonical_name}
            self.format = replace(self.format, frames_per_second=packets.frames_per_second, **known)
            if packets.seek(from_seconds - 1):  # a second early, for pictures that are stored out of order
                yield packets
                return
        with open_stream(self._path, self._track) as stream:
            yield Packets(stream, self._path, self._on_packet)

    def _choose_track(self) -> None:
        self._track, with_footage = find_tracks(self._path)
        if others := [str(number) for number in with_footage if number != self._track]:
            self._track_warning = (
                f"it has {len(others) + 1} video tracks, and only track {self._track} was read; "
                f"for another, add --track {' or '.join(others)}"
            )

    def _note_end(self, packets: Packets) -> None:
        self._duration_seconds = found = packets.end_seconds
        if missing := packets.missing_seconds():
            self._cut_warning = (
                f"the file ends early: {found:.1f} s of {found + missing:.1f} s "
                f"({math.floor(100 * found / (found + missing))}%) decoded"
            )
        elif packets.cut_short:
            self._cut_warning = f"the file breaks off: {found:.1f} s decoded"
        if missing_segments := count_missing_segments(self._path):
            self._hole_warning = f"{missing_segments} of the segments that the playlist names are missing"
        elif lost := packets.holes.lost_seconds:
            self._hole_warning = f"the file is damaged: {lost:.1f} s of it cannot be read"
