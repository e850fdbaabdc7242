"""Clips per second of whole commands: `annotate` on two cores and on one, and one `describe` call."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import measure, vidtext
from scripts.paths import DATA
from vidtext.video import find_clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=DATA / "msvd" / "clips", help="a folder of clips")
    parser.add_argument(
        "--times", type=int, default=1, help="list each clip this often, so that start-up counts for less"
    )
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "clips")
        folder.mkdir()
        for number, clip in enumerate(find_clips(arguments.folder) * arguments.times):
            (folder / f"{number}{clip.suffix}").symlink_to(clip.resolve())
        clips = find_clips(folder)
        runs = {
            "annotate, 2 cores": measure(vidtext("annotate", folder, "-o", f"{scratch}/two.jsonl")),
            "annotate, 1 core": measure(vidtext("annotate", folder, "-o", f"{scratch}/one.jsonl"), cores=1),
            "describe, 2 cores": measure(vidtext("describe", "--json", *clips)),
        }
        for name, usage in runs.items():
            print(f"{name}: {len(clips) / usage.seconds:.2f} clips/s ({len(clips)} clips, {usage})")
        two, one, described = (usage.seconds for usage in runs.values())
        print(f"annotate is {described / two:.2f} times describe, and {one / two:.2f} times itself on one core")
        stored_bytes = sum(file.stat().st_size for file in Path(scratch).glob("two.jsonl*"))
        core_hours, gigabytes = 2 * two / len(clips) * 1e6 / 3600, stored_bytes / len(clips) / 1e3
        print(f"a million such clips: {core_hours:.0f} core-hours, {gigabytes:.0f} GB of output")


if __name__ == "__main__":
    main()
