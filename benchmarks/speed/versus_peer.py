"""Speed against the peer, on the same clips in the same run."""

import argparse
import gc
import subprocess
import sys
from functools import partial
from pathlib import Path

import vidtext
from benchmarks.measuring import measure, process_seconds, seconds_of
from benchmarks.peer import Peer
from benchmarks.peer_llama import LlamaPeer
from scripts.paths import DATA
from vidtext.evaluation.captions import read_captioned_clips
from vidtext.video import find_clips


def peer_says(peer, clips, *, one_frame):
    return [peer.describe(clip, one_frame=one_frame) for clip in clips]


def seconds_each(describe, clips):
    describe(find_clips(DATA / "actions" / "fights")[:1])  # a clip that loads every model
    gc.freeze()  # or each system would pay for collecting the other's objects
    return seconds_of(lambda: describe(clips)) / len(clips)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", default=DATA / "msvd", help="a folder with clips/ and captions.json"
    )
    parser.add_argument("--every", type=int, default=1, help="take every Nth clip")
    parser.add_argument("--llama", type=Path, metavar="DIR", help="also run the peer on llama.cpp, from these models")
    arguments = parser.parse_args()
    clips = list(read_captioned_clips(arguments.data))[:: arguments.every]

    describer, second, peer = vidtext.Describer(), vidtext.Describer(), Peer()
    thorough = vidtext.Describer(thorough=True)
    systems = {
        "vidtext, describe_many": lambda some: [one.sentence for one in describer.describe_many(some)],
        "vidtext, one at a time": lambda some: [second.describe(clip).sentence for clip in some],
        "vidtext --thorough": lambda some: [one.sentence for one in thorough.describe_many(some)],
        "peer, one frame": partial(peer_says, peer, one_frame=True),
        "peer": partial(peer_says, peer, one_frame=False),
    }
    # Each vidtext row gets a describer of its own, since one remembers the clauses that it has worded.
    seconds = {name: seconds_each(describe, clips) for name, describe in systems.items()}
    if arguments.llama:
        with LlamaPeer(arguments.llama) as llama:
            for name, one_frame in (("peer on llama.cpp, one frame", True), ("peer on llama.cpp", False)):
                seconds[name] = seconds_each(partial(peer_says, llama, one_frame=one_frame), clips)

    print(f"{len(clips)} clips, models loaded, decoding included")
    print("| system | s a clip | x peer | x peer on one frame |\n|" + "---|" * 4)
    for name, cost in seconds.items():
        print(f"| {name} | {cost:.3f} | {seconds['peer'] / cost:.1f} | {seconds['peer, one frame'] / cost:.1f} |")

    said = sorted(describer.describe_many(clips), key=lambda one: abs(one.duration_seconds - 10))
    print("\nA whole process on the clip nearest to 10 s, best of two")
    for encoders, kind in ((1, "that the pictures settle"), (2, "that needs the video model")):
        clip = next(one for one in said if len({embedding.encoder for embedding in one.embeddings}) == encoders)
        for name, command in (("vidtext", ["-m", "vidtext", "describe"]), ("peer", ["-m", "benchmarks.peer", "--"])):
            whole = [sys.executable, *command, clip.path]
            cost = f"{process_seconds(whole, 2):.2f} s, {measure(whole).peak_megabytes:.0f} MB"
            print(f"{name}, {clip.duration_seconds:.1f} s {kind}: {cost}")

    runs = {subprocess.check_output([sys.executable, "-m", "vidtext", "describe", "--json", *clips]) for _ in range(2)}
    print("\nTwo processes print the same bytes:", len(runs) == 1)


if __name__ == "__main__":
    main()
