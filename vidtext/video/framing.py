"""Spots damage in packets that are not going to be decoded."""

import av

_LENGTH_FIELD = {"h264": 4, "hevc": 21}  # where a stream's header gives the size of each unit's length


class Framing:
    """An H.264 or HEVC packet is a chain of units, which overwritten bytes break. Other codecs have no such chain."""

    def __init__(self, stream: av.VideoStream) -> None:
        header, field = stream.codec_context.extradata or b"", _LENGTH_FIELD.get(stream.codec_context.name)
        self._has_units = field is not None
        self._length_bytes = (header[field] & 3) + 1 if field and len(header) > field and header[0] == 1 else 0

    def is_broken(self, packet: av.Packet) -> bool:
        if packet.is_corrupt or not self._has_units:
            return packet.is_corrupt
        data, place = memoryview(packet), 0
        if not self._length_bytes:
            return not bytes(data[:4]).startswith((b"\0\0\1", b"\0\0\0\1"))
        while place < len(data) and (length := int.from_bytes(data[place : place + self._length_bytes])):
            place += self._length_bytes + length
        return place != len(data)
