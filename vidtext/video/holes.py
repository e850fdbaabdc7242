"""Finds what Matroska's demuxer passes over in silence, as it looks for the next sound cluster."""

import math

import av

MIN_BYTES = 2048  # the headers between two packets are far fewer
MIN_SECONDS = 0.5


class Holes:
    """A leap in time is a hole if it comes with bytes that belong to no packet. Otherwise it is a pause."""

    def __init__(self, is_watching: bool) -> None:
        self.is_watching = is_watching
        self.lost_seconds = 0.0
        self._end_byte = math.inf
        self._resumed_at: list[int] = []

    def add_bytes(self, packet: av.Packet) -> None:
        """Of pictures and sound, as they are read."""
        if self.is_watching and packet.pos is not None:
            if packet.pos - self._end_byte > MIN_BYTES:
                self._resumed_at.append(packet.pos)
            is_laced = self._end_byte != math.inf and packet.pos < self._end_byte  # several share one position
            self._end_byte = (self._end_byte if is_laced else packet.pos) + packet.size

    def add_picture(self, packet: av.Packet, step_seconds: float) -> None:
        """`step_seconds` is how long after the latest picture so far this one is shown: infinite for the first."""
        if self._resumed_at and (packet.pos or 0) >= self._resumed_at[0]:
            self._resumed_at = [position for position in self._resumed_at if position > (packet.pos or 0)]
            if MIN_SECONDS < step_seconds < math.inf:
                self.lost_seconds += step_seconds
