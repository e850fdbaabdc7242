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
    def __init__(self, stream: av.AudioStream) -> None:
        self._context: Any = stream.codec_context
        self._codec_may_change = stream.container.format.name == "mpegts"
        self.codec_changed = False

    def decode(self, packet: av.Packet) -> list[av.AudioFrame]:
        """A damaged packet gives no frames."""
        with suppress(av.FFmpegError):
            return self._context.decode(packet)
        # Joined recordings may differ in their codecs, and PyAV keeps the first one's decoder.
        for codec, sync_word in _SYNC_WORDS.items():
            if self._codec_may_change and re.match(sync_word, bytes(packet)):
                context: Any = av.CodecContext.create(codec, "r")
                with suppress(av.FFmpegError):
                    frames, self._context = context.decode(packet), context
                    self.codec_changed = True
                    return frames
        return []
