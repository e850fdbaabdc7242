"""Tells where recordings were joined: in MPEG-TS by its packets' counters (ITU-T H.222.0), in Matroska by its sizes."""

from typing import IO

from vidtext.video.container import open_regular_file

_PACKET_BYTES = 188
_STRIDES = (188, 192, 204)  # camcorders add a time to each packet, and some tuners a checksum
_SYNC = 0x47
_PADDING_PID = 0x1FFF
_LOOK_BACK_PACKETS = 4096
_MATROSKA_HEADER = b"\x1a\x45\xdf\xa3"


def is_spliced(path: str, last_position: int, position: int) -> bool:
    """Whether the stream breaks between the pictures that start at these two places in the file.

    Each track and table counts its packets. A pause leaves the counts running; another recording has its own.
    """
    start = max(0, position - _LOOK_BACK_PACKETS * _PACKET_BYTES)
    with open_regular_file(path) as file:
        file.seek(start)
        data = file.read(position - start + _PACKET_BYTES)
    counts: dict[int, int] = {}
    for at in _packet_starts(data, position - start):
        sync, high, low, control, extra_bytes, extra_flags = data[at : at + 6]
        pid, count = (high & 0x1F) << 8 | low, control & 0x0F
        if sync != _SYNC or pid == _PADDING_PID:
            continue
        announced = control & 0x20 and extra_bytes and extra_flags & 0x80
        expected = (counts[pid] + bool(control & 0x10)) % 16 if pid in counts else count
        if start + at > last_position + max(_STRIDES) - _PACKET_BYTES and (announced or count != expected):
            return True
        counts[pid] = count
    return False


def may_be_joined_matroska(path: str) -> bool:
    """Whether another file's header follows the first segment, or could, since a live recording states no size."""
    with open_regular_file(path) as file:
        for _ in ("header", "segment"):
            file.read(len(_MATROSKA_HEADER))  # the element's name
            if (size := _element_size(file)) is None:
                return True
            file.seek(file.tell() + size)
        return file.read(len(_MATROSKA_HEADER)) == _MATROSKA_HEADER


def _element_size(file: IO[bytes]) -> int | None:
    """Its leading zeros count its further bytes. All ones mean that it is unknown. A terabyte counts as unknown too."""
    first = file.read(1)
    length = 9 - int.from_bytes(first).bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(first + file.read(length - 1)) & unknown
    return size if size < min(unknown, 1 << 40) else None


def _packet_starts(data: bytes, last: int) -> range:
    """FFmpeg's position of a packet includes the bytes that come before its sync byte."""
    layouts = (
        range((last + lead) % stride, min(last + lead + 1, len(data) - 5), stride)
        for stride in _STRIDES
        for lead in (0, stride - _PACKET_BYTES)
    )
    return max(layouts, key=lambda starts: sum(data[at] == _SYNC for at in starts))
