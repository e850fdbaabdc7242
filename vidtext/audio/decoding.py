"""Decodes sound packets, past damage and changes of codec."""

import re
from contextlib import suppress
from typing import Any

import av

# How a packet starts, in the codecs that broadcasts use. The mp3 decoder also takes layers 1 and 2.
_SYNC_WORDS = {
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "aac_latm": rb"\x56[\xe0-\xff]",
    "eac3": rb"\x0b\x77",  # it takes AC-3 too
    "mp3float": rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff]",
}


class SoundDecoder:
    def __init__(self) -> None:
        self._contexts: dict[int, Any] = {}  # by stream, where the stream's own decoder has been replaced

    @property
    def codec_changed(self) -> bool:
        return bool(self._contexts)

    def decode(self, packet: av.Packet) -> list[av.AudioFrame]:
        """A damaged packet gives no frames."""
        assert packet.stream  # only a packet that was made by hand has none
        with suppress(av.FFmpegError):
            return self._contexts.get(packet.stream_index, packet.stream.codec_context).decode(packet)
        # Joined recordings may differ in their codecs, and PyAV keeps the first one's decoder.
        for codec, sync_word in _SYNC_WORDS.items():
            if packet.stream.container.format.name == "mpegts" and re.match(sync_word, bytes(packet)):
                context: Any = av.CodecContext.create(codec, "r")
                with suppress(av.FFmpegError):
                    frames, self._contexts[packet.stream_index] = context.decode(packet), context
                    return frames
        return []
