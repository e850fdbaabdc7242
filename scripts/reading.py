"""Reads a labelled clip as describing does, and caches what the models find in it."""

from functools import cache
from pathlib import Path

from vidtext_detectors import exposure, siglip, windows, xclip

from scripts.caching import CachingEncoder, CachingVideoEncoder, cached, code_key
from scripts.stills import decoded
from vidtext import Embedding, Frame, Sampling
from vidtext.core.evidence import OVERVIEW, Frames
from vidtext.knowledge import counting
from vidtext.segmenting.parts import split_into_parts
from vidtext.segmenting.stats import VideoStats
from vidtext.video import Video

_PICTURES, _MOTION = CachingEncoder(), CachingVideoEncoder()


def clip_frames(path: Path, samplings: list[Sampling], start: float | None = None, end: float | None = None) -> Frames:
    """Those of its longest part, which is all of a short clip."""
    with Video(path, start_seconds=start, end_seconds=end, threads=1) as video:
        parts = split_into_parts(video, samplings, VideoStats(), timeline=False)
        return max(parts, key=lambda part: part.end_seconds - part.start_seconds).frames


def clip_embeddings(path: Path, start: float | None, end: float | None) -> tuple[list[Embedding], Embedding | None]:
    """Its keyframes', and its busiest window's."""

    def embed() -> tuple[list[Embedding], Embedding | None]:
        if not (frames := clip_frames(path, [xclip.SAMPLING], start, end)):
            return [], None
        window = windows.busiest_window(frames[xclip.SAMPLING], _MOTION.frames, _MOTION.side_pixels)
        pictures = siglip.embed_keyframes(_PICTURES, siglip.each_second(frames[OVERVIEW]))
        return pictures, window and xclip.embed_window(_MOTION, window)

    return cached(embed, path.read_bytes(), _made_by(), repr((start, end)).encode())


def still_embeddings(files: list[bytes]) -> list[Embedding]:
    """Each picture is taken for a shot of its own."""

    def embed() -> list[Embedding]:
        frames = (Frame(decoded(file), place, shot=place) for place, file in enumerate(files))
        return siglip.embed_frames(_PICTURES, dict.fromkeys(frames, 1))

    return cached(embed, *files, _made_by())


@cache
def _made_by() -> bytes:
    return code_key(__name__) + exposure.NIGHT_SHIFT_FILE.read_bytes() + counting.FILE.read_bytes()
