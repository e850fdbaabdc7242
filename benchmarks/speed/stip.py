"""STIP's speed on 320x240 at 25 frames a second, against real time and against the scipy.ndimage reference."""

import argparse
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from vidtext_detectors.stip import StipDetector
from vidtext_detectors.stip.features import extract_descriptors
from vidtext_detectors.stip.resampling import standard_runs

from benchmarks.speed.stip_reference import reference_points
from scripts.paths import EXAMPLE
from vidtext import Sampling
from vidtext.video import read_frames


def fast(clip: Path, side_pixels: int = 144, threads: int | None = None) -> int:
    frames = read_frames(clip, Sampling(25, side_pixels))
    return len(extract_descriptors(frames, threads=threads, short_side_pixels=side_pixels))


def reference(clip: Path) -> int:
    video = np.array(list(next(standard_runs(read_frames(clip, StipDetector.sampling), 144))))
    return sum(map(len, reference_points(video)))


def make_clip(source: Path, folder: str, seconds: int) -> Path:
    clip = Path(folder, f"{seconds}.mp4")
    looped = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", source, "-t", str(seconds), "-an"]
    subprocess.run([*looped, "-vf", "scale=320:240,setsar=1,fps=25", "-preset", "veryfast", clip], check=True)
    return clip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, nargs="?", default=EXAMPLE, help="the clip to loop")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        short = make_clip(arguments.clip, folder, 10)
        long = make_clip(short, folder, 100)
        fast(short)
        print("decoding included              video s   wall s  CPU s  x real time  descriptors")
        for name, seconds, extract in (
            ("vidtext", 10, lambda: fast(short)),
            ("vidtext, one thread", 10, lambda: fast(short, threads=1)),
            ("vidtext, not scaled to 144p", 10, lambda: fast(short, 240)),
            ("vidtext", 100, lambda: fast(long)),
            ("scipy.ndimage reference", 10, lambda: reference(short)),
        ):
            start, cpu_start = time.perf_counter(), time.process_time()
            count = extract()
            wall, cpu = time.perf_counter() - start, time.process_time() - cpu_start
            print(f"{name:30} {seconds:7} {wall:8.2f} {cpu:6.2f} {seconds / wall:12.1f} {count:12}")
        for clip in (short, long):
            tracemalloc.start()
            fast(clip)
            print(f"peak memory in arrays for {clip.stem} s: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
            tracemalloc.stop()


if __name__ == "__main__":
    main()
