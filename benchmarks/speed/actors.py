"""How many times real time `--actors` runs, and whether its memory grows with the video."""

import argparse
import tempfile
import time
from pathlib import Path

import vidtext
from benchmarks import measuring
from scripts.paths import DATA


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    data = parser.parse_args().data
    visits, describer = data / "fixed-camera" / "visits.mp4", vidtext.Describer(actors=True)
    describer.describe(measuring.EXAMPLE, end_seconds=1)
    sets = {
        "chases": sorted((data / "chase" / "videos").iterdir()),
        "interactions": sorted((data / "actions" / "interactions").glob("*/*"))[::3],
        "MSVD": sorted((data / "msvd" / "clips").iterdir())[1::4],
    }
    for name, clips in sets.items():
        started = time.perf_counter()
        seconds = sum(one.duration_seconds for one in describer.describe_many(clips))
        print(f"{len(clips)} {name}, models loaded: {seconds / (time.perf_counter() - started):.1f} times real time")
    once = describer.describe(visits, actors=False).duration_seconds
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            video = measuring.ffmpeg(visits, "-c copy", Path(folder, f"{times}.mp4"), loops=times - 1)
            usage = measuring.measure(measuring.vidtext("describe", "--actors", video))
            print(
                f"{times * once:.0f} s of a fixed camera: {usage}, {times * once / usage.seconds:.1f} times real time"
            )


if __name__ == "__main__":
    main()
