"""Decodes the wanted pictures, and as few others as the codec allows."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple, SupportsFloat, cast

import av
from av.video.frame import PictureType

from vidtext.core.evidence import Sampling
from vidtext.video.container import MAX_PIXELS, check_size, jpeg_header
from vidtext.video.cropping import hidden_margins, without_margins
from vidtext.video.damage import DamageCounter, is_faulty
from vidtext.video.packets import REORDER_PACKETS, EncodedPicture, Packets

_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
_MAX_HELD_BYTES = 64 << 20
_THREADS_PAY_FROM_PIXELS = 400_000
_UNFILTERED_SHRINK = 2.8  # shrinking this much hides block edges, and smoothing them is a quarter of the work
_MAX_PIXELS_IN_FLIGHT = 40_000_000  # each decoding thread holds a frame of its own


class DecodedPicture(NamedTuple):
    picture: av.VideoFrame
    seconds: float
    pixel_aspect: float
    wanted_by: list[Sampling]


class Damaged(Exception):
    """A decoder that skips pictures met a picture that did not decode cleanly."""


class Decoder:
    """Given `damage`, it decodes every picture and goes on past damage. Without, it skips, or raises Damaged.

    Damage is concealed differently by different numbers of threads, so counting it uses one.
    """

    def __init__(
        self, packets: Packets, threads: int, short_side_pixels: int, damage: DamageCounter | None = None
    ) -> None:
        self._context = context = _decoder_for(packets.stream)
        pixels = context.width * context.height
        single = damage or pixels < _THREADS_PAY_FROM_PIXELS
        context.thread_count = 1 if single else max(1, min(threads + (threads > 1), 8, _MAX_PIXELS_IN_FLIGHT // pixels))
        context.thread_type = "AUTO"
        context.options = {"max_pixels": str(MAX_PIXELS)}
        if context.name == "h264":  # else it learns how far pictures are reordered by dropping some
            context.options["strict"] = "strict"
            if packets.x264_build:
                context.options["x264_build"] = packets.x264_build
            if min(context.width, context.height) >= _UNFILTERED_SHRINK * short_side_pixels:
                context.options["skip_loop_filter"] = "all"
        self._stated_aspect: SupportsFloat | None = packets.stream.sample_aspect_ratio
        context.open()
        self._packets, self._margins = packets, hidden_margins(packets.stream)
        # Uncompressed 32-bit AVI has a spare byte in each pixel, often 0, which FFmpeg takes for opacity.
        self._has_false_alpha = context.name == "rawvideo" and packets.stream.container.format.name == "avi"
        self._damage = damage
        self._in_decoder: list[tuple[float, int, EncodedPicture]] = []  # a heap of what went in and has not come out
        self._fed = 0
        self._false_stamps = False
        self._unserved: list[Sampling] = []  # samplings whose picture was lost, and which get the next
        self._size, self._aspect = (0, 0), 1.0

    def decode(self, pictures: Iterable[EncodedPicture]) -> Iterator[DecodedPicture]:
        """The wanted pictures in time order. Packets are held back until one of them is wanted."""
        held: list[EncodedPicture] = []
        held_bytes, gap = 0, True  # a gap lies between what was fed and what is held
        for first, *leading in _with_leading_pictures(pictures):
            if first.packet.is_keyframe and (held or gap) and not any(p.wanted_by for p in leading):
                held, held_bytes, gap, leading = [], 0, True, []
            held += [first, *leading]
            held_bytes += first.packet.size
            wanted = first.wanted_by or any(picture.wanted_by for picture in leading)
            if wanted or held_bytes > _MAX_HELD_BYTES or (self._damage and self._fed):
                if gap:
                    yield from self._drain()
                for picture in held:
                    yield from self._feed(picture)
                held, held_bytes, gap = [], 0, False
        yield from self._drain()

    def _feed(self, picture: EncodedPicture) -> Iterator[DecodedPicture]:
        self._fed += 1
        picture.packet.pts = self._fed  # it comes back on the frame, and says which picture that is
        if picture.shown:
            heapq.heappush(self._in_decoder, (picture.seconds, self._fed, picture))
            if self._damage:
                self._damage.given += 1
                self._damage.from_seconds = min(self._damage.from_seconds, picture.seconds)
        skip = self._packets.reordered and not self._damage and not picture.wanted_by
        self._context.skip_frame = "NONREF" if skip else "DEFAULT"
        yield from self._receive(picture.packet)

    def _drain(self) -> Iterator[DecodedPicture]:
        if self._fed:
            yield from self._receive(None)
            self._context.flush_buffers()
        while self._in_decoder:
            self._lose(heapq.heappop(self._in_decoder)[-1])

    def _receive(self, packet: av.Packet | None) -> Iterator[DecodedPicture]:
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError as error:
            # FFmpeg does not report the size of a JPEG that it refuses.
            header = jpeg_header(bytes(packet)) if packet and self._context.name == "mjpeg" else None
            check_size(*(header.size if header else (self._context.width, self._context.height)))
            if not self._damage:
                raise Damaged from error
            self._damage.count(None)
            return
        for frame in frames:
            if not (picture := self._identify(frame)):
                continue
            if self._damage:
                self._damage.count(frame)
            elif is_faulty(frame):
                raise Damaged
            if self._damage and self._damage.is_garbage:
                self._lose(picture)
            elif wanted_by := list(dict.fromkeys(self._unserved + picture.wanted_by)):
                self._unserved = []
                yield DecodedPicture(self._as_shown(frame), picture.seconds, self._pixel_aspect(frame), wanted_by)

    def _as_shown(self, frame: av.VideoFrame) -> av.VideoFrame:
        if self._has_false_alpha and frame.format.name == "bgra":
            frame = frame.reformat(format="rgb24")
        return without_margins(frame, self._margins)

    def _identify(self, frame: av.VideoFrame) -> EncodedPicture | None:
        """Frames come out in time order, so whatever is earlier and still inside will never come."""
        # AVI files and careless remuxes stamp B-frames in stored order. Then only the order can be trusted.
        self._false_stamps |= frame.pict_type == PictureType.B and not self._packets.reordered
        if not self._false_stamps and all(number != frame.pts for _, number, _ in self._in_decoder):
            return None
        while self._in_decoder:
            _, number, picture = heapq.heappop(self._in_decoder)
            if number == frame.pts or self._false_stamps:
                return picture
            self._lose(picture)
        return None

    def _pixel_aspect(self, frame: av.VideoFrame) -> float:
        """The container gives the pixel aspect of the first frames; after a change of size, the codec does."""
        if self._size != (frame.width, frame.height):
            aspect = float(self._stated_aspect or self._context.sample_aspect_ratio or 1)
            self._size, self._stated_aspect = (frame.width, frame.height), None
            self._aspect = aspect if 0.1 <= aspect <= 10 else 1.0
        return self._aspect

    def _lose(self, picture: EncodedPicture) -> None:
        if picture.wanted_by and not self._damage:
            raise Damaged
        self._unserved = list(dict.fromkeys(self._unserved + picture.wanted_by))


def _decoder_for(stream: av.VideoStream) -> av.VideoCodecContext:
    """WebM keeps transparency beside each packet, where only libvpx looks for it."""
    own, tags = stream.codec_context, {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") != "1" or own.name not in _ALPHA_DECODERS:
        return own
    context = cast(av.VideoCodecContext, av.CodecContext.create(_ALPHA_DECODERS[own.name], "r"))
    context.width, context.height = own.width, own.height
    return context


def _with_leading_pictures(pictures: Iterable[EncodedPicture]) -> Iterator[list[EncodedPicture]]:
    """Each picture alone, but a keyframe with those stored after it and shown before it.

    Those lean on the group before the keyframe as well.
    """
    unit: list[EncodedPicture] = []
    for picture in pictures:
        leads = unit and unit[0].packet.is_keyframe and picture.seconds < unit[0].seconds
        if unit and not (leads and len(unit) <= REORDER_PACKETS):
            yield unit
            unit = []
        unit.append(picture)
    if unit:
        yield unit
