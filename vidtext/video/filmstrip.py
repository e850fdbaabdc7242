"""A few small frames side by side, to show a clip that a browser cannot play."""

import io
import os

import numpy as np
from PIL import Image

from vidtext.core.evidence import Sampling
from vidtext.video.reader import Video

FRAMES, FRAME_PIXELS, JPEG_QUALITY = 10, 160, 45
_PLAYED_SUFFIXES = (".m4v", ".mov", ".mp4", ".webm")
_PLAYED_CODECS = (None, "av1", "h264", "vp8", "vp9")  # the first stands for a record that does not say


def needs_filmstrip(path: str, codec: str | None) -> bool:
    return not (path.lower().endswith(_PLAYED_SUFFIXES) and codec in _PLAYED_CODECS)


def filmstrip(path: str | os.PathLike[str], duration_seconds: float, *, track: int | None = None) -> bytes:
    """A JPEG of FRAMES frames of one size, each from the start of its share of the time."""
    step = max(duration_seconds, 0.1) / FRAMES
    with Video(path, threads=1, keep_bars=True, track=track) as video:
        frames = [frame for _, frame in video.frames([Sampling(1 / step, FRAME_PIXELS, tolerance_seconds=step / 2)])]
    height, width = frames[0].image.shape[:2]
    size = [max(1, round(side * FRAME_PIXELS / max(width, height))) for side in (width, height)]
    nearest = (min(frames, key=lambda frame: abs(frame.seconds - place * step)) for place in range(FRAMES))
    file = io.BytesIO()
    strip = np.hstack([np.asarray(Image.fromarray(frame.image).resize((size[0], size[1]))) for frame in nearest])
    Image.fromarray(strip).save(file, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return file.getvalue()
