"""Time and memory of `annotate` as the work grows tenfold, and the time to resume a finished folder."""

import argparse
import json
import tempfile
from pathlib import Path

import vidtext as api
from benchmarks.measuring import copies, ffmpeg, measure, small_clip, vidtext
from scripts.paths import EXAMPLE
from vidtext.collection.store.moments import MomentStore
from vidtext.collection.store.packing import pack


def clips(scratch: Path) -> None:
    clip = small_clip(scratch)
    for count in (100, 1000):
        folder = copies(clip, scratch / str(count), count)
        print(f"{count} one-second clips: {measure(vidtext('annotate', folder, '-o', f'{folder}.jsonl'))}")


def length(scratch: Path) -> None:
    piece = ffmpeg(EXAMPLE, "-t 12 -vf scale=640:360 -pix_fmt yuv420p -g 100", scratch / "piece.mp4")
    for minutes in (6, 60):
        video = ffmpeg(piece, "-c copy", scratch / f"{minutes}.mp4", loops=5 * minutes - 1)
        print(f"a {minutes}-minute video: {measure(vidtext('annotate', video, '-o', f'{video}.jsonl'))}")


def resume(scratch: Path, count: int = 10_000) -> None:
    """The clips are all one file, so its real record and embeddings are repeated under each name."""
    clip, output = small_clip(scratch), scratch / "out.jsonl"
    folder = copies(clip, scratch / "clips", count)
    (annotation,) = api.annotate(clip, output)
    (record,), packed = api.read_records(output), pack(annotation)
    record["annotation"]["folder"] = folder.name
    keys = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.mp4"))
    output.write_text(finished := "".join(json.dumps(record | {"path": key}) + "\n" for key in keys))
    with MomentStore(output) as store:
        for key in keys:
            store.put(key, packed)
    print(f"resuming {count} finished clips: {measure(vidtext('annotate', folder, '-o', output))}")
    assert output.read_text() == finished


PARTS = {"clips": clips, "length": length, "resume": resume}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as name:
            PARTS[part](Path(name))


if __name__ == "__main__":
    main()
