"""Counts the damage in a stream, and tells a patched picture from garbage."""

import math
from collections import deque
from dataclasses import dataclass, field

import av
import numpy as np
from av.video.frame import PictureType

from vidtext.video.packets import REORDER_PACKETS

_RECENT_PICTURES = 12
_RUINOUS_FAULTS = 10  # among the recent pictures
_LIGHT_DAMAGE_SHARE = 0.15  # of the pictures must be free of faults of their own


@dataclass
class DamageCounter:
    """How many pictures the decoder was given, and how many came out whole.

    A decoder patches a fault from earlier pictures. That gives garbage when none was whole, or when nearly all need
    patches. A `lenient` counter lets those pass, for a lightly damaged video that has nothing better.
    """

    lenient: bool = False
    given: int = 0
    whole: int = 0
    faults: int = 0
    from_seconds: float = math.inf
    _faultless: int = 0
    _tainted: bool = False
    _ruined: bool = False
    _unfinished: bool = False
    _recent_faults: deque[bool] = field(default_factory=lambda: deque(maxlen=_RECENT_PICTURES))

    def count(self, frame: av.VideoFrame | None) -> None:
        """None is a packet that failed. Damage spreads to later pictures, up to a sound keyframe."""
        faulty = frame is None or is_faulty(frame)
        self.faults += faulty
        self._faultless += not faulty
        self._recent_faults.append(faulty)
        if frame is None or frame.pict_type != PictureType.B:
            self._tainted = faulty or (self._tainted and not (frame and frame.key_frame))
        if frame is not None and frame.key_frame:
            self._unfinished = _is_unfinished(frame)
        if faulty or self._tainted:
            self._ruined |= not self.whole or sum(self._recent_faults) >= _RUINOUS_FAULTS
        else:
            self.whole += 1
            self._ruined = False

    @property
    def is_garbage(self) -> bool:
        """Of the picture that was counted last."""
        return self._unfinished or (self._ruined and not self.lenient)

    @property
    def shows_damage(self) -> bool:
        """A sound stream can give one frame for two packets, as when each holds a field."""
        return self.faults > 0 or self.given > 2 * self.whole + REORDER_PACKETS

    @property
    def is_hopeless(self) -> bool:
        """Many faults and few whole pictures: those few are then likely to have unreported damage."""
        return self.faults >= _RUINOUS_FAULTS and self.whole < _RECENT_PICTURES and not self.is_light

    @property
    def is_light(self) -> bool:
        return self.faults > 0 and self._faultless >= _LIGHT_DAMAGE_SHARE * self.given


def is_faulty(frame: av.VideoFrame) -> bool:
    return frame.is_corrupt or (frame.key_frame and _is_unfinished(frame))


def _is_unfinished(frame: av.VideoFrame) -> bool:
    """Whether the last row's colour is all zeros, which a decoder leaves when it silently gives up part way."""
    if not frame.format.name.startswith("yuv") or len(frame.planes) < 3:
        return False
    sample = np.uint16 if frame.format.name.endswith(("le", "be")) else np.uint8
    last_rows = (
        np.frombuffer(memoryview(plane), sample, plane.width, (plane.height - 1) * plane.line_size)
        for plane in frame.planes[1:3]
    )
    return not any(row.any() for row in last_rows)
