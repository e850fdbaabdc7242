"""Time and memory of `vidtext search` and `export`, as whole processes, on copies of the MSVD annotations."""

import math
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.annotation_copies import COLUMNS, annotated, argument_parser, copy_over
from benchmarks.measuring import vidtext
from vidtext.collection.store.moments import MomentStore
from vidtext.models.siglip import Encoder

QUERY = "a dog in a pool"
FILTERS = ([], ["--subject", "dogs", "--verb", "swimming"], ["--verb", "yodel"], ["--feeling", "sad"], ["--nobody"])
EXPORTS = (["all.parquet", "--embeddings"], ["unique.csv", "--unique"])


def measure_speed(annotations: Path, scratch: Path, moments: int, runs: int) -> None:
    with MomentStore(annotations) as store:
        counts = np.concatenate([batch.counts for batch in store.moments(Encoder.name)])
    for copies in (1, math.ceil(moments / counts.sum())):
        copied = copy_over(annotations, scratch / f"{copies}.jsonl", copies, COLUMNS.keys() - {"thumbnails"})
        print(f"{copies * counts.sum():,} moments of {copies * len(counts):,} clips, as a whole process:")
        print(f"  the first search, which makes the index: {run(['search', QUERY, copied])[0]:.1f} s", flush=True)
        for filters in FILTERS if copies > 1 else FILTERS[:1]:
            seconds, cpu_seconds, megabytes = zip(
                *(run(["search", QUERY, copied, *filters]) for _ in range(runs)), strict=True
            )
            label = " ".join(filters) or "no filter"
            wall, cpu = statistics.median(seconds), statistics.median(cpu_seconds)
            print(f"  {label}: {wall:.2f} s ({cpu:.2f} s of CPU), {max(megabytes):.0f} MB", flush=True)
    for name, *options in EXPORTS:
        seconds, _, megabytes = run(["export", copied, "-o", scratch / name, *options])
        print(f"  export {name} {' '.join(options)}: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


def run(arguments: list) -> tuple[float, float, float]:
    started = time.perf_counter()
    process = subprocess.Popen(vidtext(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--moments", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_speed(annotated(arguments, Path(scratch)), Path(scratch), arguments.moments, arguments.runs)


if __name__ == "__main__":
    main()
