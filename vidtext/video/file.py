"""Reads a video file: packets, then selection, decoding and conversion."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from vidtext.evidence import Box, Frame, Sampling
from vidtext.video.bars import PROBE_SIDE_PIXELS, content_box, may_have_bars
from vidtext.video.container import Unreadable, open_stream
from vidtext.video.decoding import Damaged, Decoded, Decoder, Tally
from vidtext.video.packets import Coded, Packets
from vidtext.video.pictures import WHOLE, Converter
from vidtext.video.selection import mark_wanted

_BAR_PROBES = 4


class FileReader:
    def __init__(self, path: str, start_seconds: float, end_seconds: float, threads: int) -> None:
        self._path = path
        self._range = (start_seconds, end_seconds)
        self._threads = threads
        self._pixel_aspect = 1.0
        self._duration_seconds: float | None = None
        self._cut_warning: str | None = None
        self._tally = Tally()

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
        warnings, tally = [self._cut_warning] if self._cut_warning else [], self._tally
        if tally.whole < tally.given:
            since = f" from {tally.from_seconds:.1f} s on" if tally.from_seconds >= 0.05 else ""
            share = math.floor(100 * tally.whole / tally.given)
            frames = f"{tally.whole} of {tally.given} frames{since} ({share}%)"
            warnings.append(f"the video is damaged: {frames} decoded cleanly")
        return warnings

    def frames(self, samplings: Sequence[Sampling]) -> Iterator[tuple[Sampling, Frame]]:
        converters: dict[int, Converter] = {}
        crop = None
        self._tally = Tally()
        with closing(self._decode(samplings, self._tally)) as pictures:
            for decoded in pictures:
                crop = crop or self._find_content(decoded)
                for sampling in sorted(decoded.wanted_by, key=samplings.index):
                    side = sampling.short_side_pixels
                    if side not in converters:
                        converters[side] = Converter(side, self._pixel_aspect)
                    image = converters[side].convert(decoded.picture, crop)
                    yield sampling, Frame(image, max(decoded.seconds, self._range[0]))
        if crop is None and self._range[0] < max(self.duration_seconds, 1e-6):
            raise Unreadable("none of its frames can be decoded")

    def _find_content(self, first: Decoded) -> Box:
        """If the first picture has black edges, look ahead at a few more, so that one crop fits them all."""
        converter = Converter(PROBE_SIDE_PIXELS, self._pixel_aspect)
        image = converter.convert(first.picture)
        if not may_have_bars(image):
            return WHOLE
        span_seconds = max(min(self._range[1], self.duration_seconds) - self._range[0], 0.1)
        probes = Sampling(_BAR_PROBES / span_seconds, PROBE_SIDE_PIXELS, tolerance_seconds=span_seconds)
        later = self._decode([probes], Tally(), after_seconds=first.seconds)
        return content_box([image, *(converter.convert(decoded.picture) for decoded in later)])

    def _decode(
        self, samplings: Sequence[Sampling], tally: Tally, after_seconds: float = -math.inf
    ) -> Generator[Decoded, None, None]:
        """The quick way until it meets damage, then the thorough way from there on."""

        def still_wanted(packets: Packets) -> Iterator[Coded]:
            served_seconds = after_seconds
            for picture in mark_wanted(packets, samplings, *self._range):
                if picture.seconds <= served_seconds:
                    picture.wanted_by.clear()
                yield picture

        for way in (None, tally):
            with suppress(Damaged), self._packets(self._range[0]) as packets:
                aspect = float(packets.stream.sample_aspect_ratio or 1)
                self._pixel_aspect = aspect if 0.2 <= aspect <= 5 else 1.0
                for decoded in Decoder(packets, self._threads, way).decode(still_wanted(packets)):
                    after_seconds = decoded.seconds
                    yield decoded
                if packets.exhausted:
                    self._note_end(packets)
                return

    @contextmanager
    def _packets(self, from_seconds: float) -> Iterator[Packets]:
        with open_stream(self._path) as stream:
            packets = Packets(stream)
            if packets.seek(from_seconds - 1):  # a second early, for pictures that are stored out of order
                yield packets
                return
        with open_stream(self._path) as stream:
            yield Packets(stream)

    def _note_end(self, packets: Packets) -> None:
        self._duration_seconds = found = packets.end_seconds
        if missing := packets.missing_seconds():
            self._cut_warning = (
                f"the file ends early: {found:.1f} s of {found + missing:.1f} s "
                f"({math.floor(100 * found / (found + missing))}%) decoded"
            )
        elif packets.cut_short:
            self._cut_warning = f"the file breaks off: {found:.1f} s decoded"
