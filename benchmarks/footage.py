"""Longer and larger videos, made from real clips."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from vidtext.core.files import atomically

H264 = "-c:v libx264 -preset veryfast"  # with x264's usual quality, and keyframes up to 250 pictures apart


def joined(clips: Sequence[Path], height: int, target: Path, options: str = H264) -> Path:
    """One after another at 30 frames a second, each cropped to fill 16:9. An existing target is kept."""
    if target.exists():
        return target
    width = height * 16 // 9 // 2 * 2
    framing = f"scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height},setsar=1,fps=30"
    graph = "".join(f"[{place}:v]setpts=PTS-STARTPTS,{framing}[v{place}];" for place in range(len(clips)))
    graph += "".join(f"[v{place}]" for place in range(len(clips))) + f"concat=n={len(clips)}"
    inputs = [argument for clip in clips for argument in ("-i", clip)]
    with atomically(target) as scratch:
        writing = ["-filter_complex", graph, "-an", "-pix_fmt", "yuv420p", *options.split(), "-f", "mp4", scratch]
        subprocess.run(["ffmpeg", "-nostdin", "-v", "fatal", "-y", *inputs, *writing], check=True)
    return target
