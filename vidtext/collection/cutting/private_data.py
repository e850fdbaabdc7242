"""Takes out of a picture's packet whatever a player does not need to show it.

Cameras put their place, time and serial number there. So what is known to be needed is kept, and nothing else.
FFmpeg's `filter_units` cannot do this: it drops all messages or none, and HDR and stereo are messages too.
"""

import re
from collections.abc import Iterable, Iterator

import av

CODECS = ("h264", "hevc", "av1", "vp9")
_START_CODE = b"\0\0\1"
_H264_SLICES, _H264_MESSAGES, _H264_SEQUENCE, _H264_PICTURE_SET = range(1, 6), 6, 7, 8
_HEVC_SEQUENCE, _HEVC_PICTURE_SET, _HEVC_MESSAGES, _DOLBY_VISION = 33, 34, (39, 40), (62, 63)
_KEPT_UNITS = {"h264": {*_H264_SLICES, *range(7, 12)}, "hevc": {*range(10), *range(16, 22), *range(32, 38)}}
_PICTURE_TIMING = 1  # it gives the order of fields, and in H.264 may give the time of day too
_KEPT_MESSAGES = {
    *(0, _PICTURE_TIMING, 6, 129),  # buffering, and points at which decoding can start
    *(19, 47),  # film grain, orientation
    *(45, 176),  # stereo
    *(137, 141, 142, 144, 147, 148, 149),  # HDR
    *(150, 151, 154, 155, 156),  # 360 degrees
}
_REGISTERED_MESSAGE = 4
_HDR_REGISTRATIONS = (b"\xb5\x00\x3c", b"\xb5\x00\x3b", b"\x26\x00\x04")  # HDR10+, Dolby Vision, HDR Vivid
_AV1_KEPT_UNITS, _AV1_METADATA = {1, 2, 3, 4, 6, 7, 8}, 5
_AV1_KEPT_METADATA = (b"\1", b"\2", b"\3", *(b"\4" + code for code in _HDR_REGISTRATIONS))
_HVCC_BYTES, _AV1C_BYTES = 22, 4  # the fixed parts of the streams' headers


class PrivateDataFilter:
    """For one stream in one of the CODECS. It also notes the facts that decide whether the stream can be copied."""

    def __init__(self, codec: str, header: bytes | None, first: av.VideoFrame | None = None) -> None:
        """`first` is the stream's first picture."""
        has_dolby_vision = first is not None and "DOVI_RPU_BUFFER" in first.side_data
        has_time_code = first is not None and "S12M_TIMECODE" in first.side_data
        self._kept_messages = _KEPT_MESSAGES - ({_PICTURE_TIMING} if has_time_code else set())
        self._codec, self._header = codec, header or b""
        self._kept_units = _KEPT_UNITS.get(codec, set()) | set(_DOLBY_VISION if has_dolby_vision else ())
        self._length_bytes = unit_length_bytes(codec, self._header)
        self._first_sequence: bytes | None = None
        self.format_changes = False  # as where recordings of different sizes were joined
        self.has_parameter_sets = False  # in its packets, and not only in its header
        self.has_b_slices = False  # noted for H.264 only

    def clean_packet(self, packet: av.Packet) -> av.Packet:
        """A new packet with the same times, and with none of the container's data beside it."""
        data = self.clean(bytes(packet))
        clean = av.Packet(len(data))
        clean.update(data)
        clean.pts, clean.dts, clean.duration = packet.pts, packet.dts, packet.duration
        clean.time_base, clean.is_keyframe = packet.time_base, packet.is_keyframe
        return clean

    def clean(self, data: bytes) -> bytes:
        if self._codec == "av1":
            return b"".join(_needed_av1_units(data))
        if self._codec == "vp9":  # it has no place for such data
            return data
        if size := self._length_bytes:
            return _with_lengths(self._needed(_split_by_lengths(data, size)), size)
        units = (unit.rstrip(b"\0") for unit in data.split(_START_CODE)[1:])
        return b"".join(b"\0" + _START_CODE + unit for unit in self._needed(units))

    def clean_header(self) -> bytes:
        header = self._header
        if self._codec == "av1":
            return header[:_AV1C_BYTES] + self.clean(header[_AV1C_BYTES:])
        if not self._length_bytes:
            return self.clean(header)
        if self._codec == "h264":  # its header has room only for parameter sets
            return header
        arrays, place = [], _HVCC_BYTES + 1
        for _ in range(header[_HVCC_BYTES]):
            kind, count, units = header[place : place + 1], int.from_bytes(header[place + 1 : place + 3]), []
            place += 3
            for _ in range(count):
                start = place + 2
                place = start + int.from_bytes(header[place:start])
                units.append(header[start:place])
            if kept := [clean for unit in units if (clean := self._clean_unit(unit))]:
                arrays.append(kind + len(kept).to_bytes(2) + _with_lengths(kept, 2))
        return header[:_HVCC_BYTES] + bytes([len(arrays)]) + b"".join(arrays)

    def _needed(self, units: Iterable[bytes]) -> Iterator[bytes]:
        for unit in units:
            if clean := self._clean_unit(unit):
                self._note(clean)
                yield clean

    def _clean_unit(self, unit: bytes) -> bytes:
        if not unit:
            return b""
        if self._kind(unit) in ((_H264_MESSAGES,) if self._codec == "h264" else _HEVC_MESSAGES):
            header_bytes = 1 if self._codec == "h264" else 2
            messages = _needed_messages(unit[header_bytes:], self._kept_messages)
            return messages and unit[:header_bytes] + messages
        return unit if self._kind(unit) in self._kept_units else b""

    def _kind(self, unit: bytes) -> int:
        return unit[0] & 0x1F if self._codec == "h264" else unit[0] >> 1 & 0x3F

    def _note(self, unit: bytes) -> None:
        kind, is_h264 = self._kind(unit), self._codec == "h264"
        if kind == (_H264_SEQUENCE if is_h264 else _HEVC_SEQUENCE):
            self._first_sequence = self._first_sequence or unit
            self.format_changes |= unit != self._first_sequence or (bool(self._header) and unit not in self._header)
        self.has_parameter_sets |= kind == (_H264_PICTURE_SET if is_h264 else _HEVC_PICTURE_SET)
        if is_h264 and kind in _H264_SLICES and len(unit) > 1:  # a first slice of type 1 or 6, in Exp-Golomb code
            self.has_b_slices |= unit[1] & 0xF0 == 0xA0 or unit[1] & 0xFC == 0x9C


def unit_length_bytes(codec: str, header: bytes) -> int:
    """The size of the length before each unit. 0 where units are marked by start codes."""
    field = {"h264": 4, "hevc": 21}.get(codec)
    return (header[field] & 3) + 1 if field and len(header) > field + 1 and header[0] == 1 else 0


def _split_by_lengths(data: bytes, size: int) -> Iterator[bytes]:
    place = 0
    while (start := place + size) < len(data):
        place = start + int.from_bytes(data[place:start])
        yield data[start:place]


def _with_lengths(units: Iterable[bytes], size: int) -> bytes:
    return b"".join(len(unit).to_bytes(size) + unit for unit in units)


def _needed_messages(escaped: bytes, kinds: set[int]) -> bytes:
    """Of the supplemental messages (SEI) in one unit. Each has a type and a size, coded as sums of bytes."""
    data, place, kept = escaped.replace(b"\0\0\3", b"\0\0"), 0, b""
    while head := re.compile(rb"(\xff*[^\xff])(\xff*[^\xff])").match(data, place):
        kind, end = sum(head[1]), head.end() + sum(head[2])
        is_hdr = kind == _REGISTERED_MESSAGE and data.startswith(_HDR_REGISTRATIONS, head.end())
        if end <= len(data) and (is_hdr or kind in kinds):
            kept += data[place:end]
        place = end
    return kept and re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", kept + b"\x80")


def _needed_av1_units(data: bytes) -> Iterator[bytes]:
    place = 0
    while place < len(data):
        kind, has_extension, has_size = data[place] >> 3 & 0xF, data[place] >> 2 & 1, data[place] & 2
        start, end = place + 1 + has_extension, len(data)
        if has_size and (size := re.compile(rb"[\x80-\xff]{0,7}[\0-\x7f]").match(data, start)):
            start = size.end()
            end = start + sum((byte & 0x7F) << 7 * number for number, byte in enumerate(size[0]))
        if kind in _AV1_KEPT_UNITS or (kind == _AV1_METADATA and data.startswith(_AV1_KEPT_METADATA, start)):
            yield data[place:end]
        place = end
