"""Speed against the peer, on the same clips in the same run."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import vidtext
from benchmarks.measuring import DATA, measure
from benchmarks.peer import Peer
from vidtext.evaluation.captions import read_captioned_clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", default=DATA / "msvd", help="a folder with clips/ and captions.json"
    )
    parser.add_argument("--every", type=int, default=1, help="take every Nth clip")
    arguments = parser.parse_args()
    clips = list(read_captioned_clips(arguments.data))[:: arguments.every]

    describer, peer = vidtext.Describer(), Peer()
    systems = {
        "vidtext, describe_many": lambda some: [one.sentence for one in describer.describe_many(some)],
        "vidtext, one at a time": lambda some: [describer.describe(clip).sentence for clip in some],
        "peer, one frame": lambda some: [peer.describe(clip, one_frame=True) for clip in some],
        "peer": lambda some: [peer.describe(clip) for clip in some],
    }
    seconds = {}
    for name, describe in systems.items():
        describe(clips[:1])
        started = time.perf_counter()
        describe(clips)
        seconds[name] = (time.perf_counter() - started) / len(clips)

    print(f"{len(clips)} clips, models loaded, decoding included")
    print("| system | s a clip | x peer | x peer on one frame |\n|" + "---|" * 4)
    for name, cost in seconds.items():
        print(f"| {name} | {cost:.3f} | {seconds['peer'] / cost:.1f} | {seconds['peer, one frame'] / cost:.1f} |")

    ten_seconds = min(describer.describe_many(clips), key=lambda one: abs(one.duration_seconds - 10))
    print(f"\nA whole process on a clip of {ten_seconds.duration_seconds:.1f} s, best of three")
    commands = {"vidtext": ["-m", "vidtext", "describe"], "peer": ["-m", "benchmarks.peer"]}
    for name, command in commands.items():
        cost = min(measure([sys.executable, *command, ten_seconds.path]) for _ in range(3))
        print(f"{name}: {cost.seconds:.2f} s, {cost.peak_megabytes:.0f} MB")

    runs = {subprocess.check_output([sys.executable, "-m", "vidtext", "describe", "--json", *clips]) for _ in range(2)}
    print("\nTwo processes print the same bytes:", len(runs) == 1)


if __name__ == "__main__":
    main()
