"""Reads a labelled clip as describing does, and caches what the models find in it."""

from pathlib import Path

from vidtext_detectors import exposure, siglip, windows, xclip

from scripts.caching import CachingEncoder, CachingVideoEncoder, cached, code_key
from vidtext import Embedding, Sampling
from vidtext.core.evidence import OVERVIEW, Frames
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
        return siglip.embed_keyframes(_PICTURES, siglip.each_second(frames[OVERVIEW])), window and xclip.embed_window(
            _MOTION, window
        )

    made_by = code_key(__name__), exposure.NIGHT_SHIFT_FILE.read_bytes(), repr((start, end)).encode()
    return cached(embed, path.read_bytes(), *made_by)
