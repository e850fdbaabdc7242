"""What the benchmarks share: making clips, and measuring a command with all its processes."""

import gc
import os
import subprocess
import sys
import time
import timeit
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from scripts.paths import EXAMPLE


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # resident memory, summed over the processes

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.peak_megabytes:.0f} MB"


def vidtext(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "vidtext", *map(str, arguments)]


def ffmpeg(source: Path, options: str, target: Path, *, loops: int = 0) -> Path:
    reading = ["-stream_loop", str(loops), "-i", str(source)]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *reading, "-an", *options.split(), target], check=True)
    return target


def small_clip(folder: Path) -> Path:
    return ffmpeg(EXAMPLE, "-t 1 -vf scale=320:180 -pix_fmt yuv420p", folder / "small.mp4")


def copies(clip: Path, folder: Path, count: int) -> Path:
    for number in range(count):
        (folder / f"{number // 100}").mkdir(parents=True, exist_ok=True)
        os.link(clip, folder / f"{number // 100}" / f"{number}.mp4")
    return folder


def seconds_of(call, repeats=1):
    """The best of some."""
    return min(timeit.repeat(call, gc.enable, number=1, repeat=repeats))


def process_seconds(command: list[str], repeats: int = 1) -> float:
    """With no sampling of its memory, which would take a tenth of a short process's cores."""
    return seconds_of(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def measure(command: list[str], *, cores: int = 2) -> Usage:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started, before, peak_bytes = time.perf_counter(), os.times(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, preexec_fn=lambda: os.sched_setaffinity(0, allowed), **quiet)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak_bytes = max(peak_bytes, sum(p.memory_info().rss for p in (process, *process.children(True))))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.05)
    seconds, after = time.perf_counter() - started, os.times()
    if process.returncode:
        sys.exit(f"this failed: {' '.join(command)}")
    return Usage(seconds, sum(after[2:4]) - sum(before[2:4]), peak_bytes / 1e6)
