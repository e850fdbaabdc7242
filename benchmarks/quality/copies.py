"""How many planted copies `export --unique` drops, and which other clips."""

import argparse
import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.measuring import ffmpeg
from scripts.paths import DATA
from vidtext.collection.export.copies import Clip, find_copies
from vidtext.collection.store.stamps import stamp_of
from vidtext.segmenting.stats import read_fingerprint
from vidtext.video import Video, find_clips


def planted(source: Path, folder: Path, number: int, chance: random.Random) -> Path:
    seconds = Video(source).duration_seconds
    start = chance.uniform(0.1, 0.3) * seconds
    trim = f"-ss {start:.2f} -t {chance.uniform(0.4, 0.65) * seconds:.2f}"
    forms = [
        None,
        "-c:v libx264 -crf 36",
        "-vf scale=160:-2 -c:v libx264 -crf 28",
        f"{trim} -c:v libx264 -crf 23",
        f"{trim} -vf scale=640:360,fps=25 -c:v mpeg4 -q:v 8",
    ]
    target = folder / f"copy {number} of {source.stem}.mp4"
    return ffmpeg(source, form, target) if (form := forms[number % len(forms)]) else shutil.copyfile(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="?", default=DATA / "msrvtt" / "clips")
    parser.add_argument("--copies", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1, help="the thresholds were set on 0")
    arguments = parser.parse_args()
    chance, paths = random.Random(arguments.seed), list(find_clips(arguments.clips))
    with tempfile.TemporaryDirectory() as scratch:
        sources = chance.sample(paths, arguments.copies)
        pairs = {planted(source, Path(scratch), number, chance): source for number, source in enumerate(sources)}
        # These are what `annotate` stores, without the describing that copies are not judged by.
        prints = {str(path): read_fingerprint(path) for path in (*paths, *pairs)}
        clips = [
            Clip(name, Video(name).duration_seconds, 0, Path(name).stat().st_size, stamp_of(Path(name)).digest)
            for name in prints
        ]
    dropped = [{Path(copy), Path(kept)} for copy, kept in find_copies(clips, prints.get).items()]
    missed = [copy.name for copy, source in pairs.items() if not any({copy, source} & pair for pair in dropped)]
    print(f"planted copies dropped: {len(pairs) - len(missed)} of {len(pairs)}; missed: {missed}")
    others = [sorted(pairs.get(path, path).name for path in pair) for pair in dropped]
    print(f"other pairs taken for copies: {[pair for pair in others if pair[0] != pair[1]]}")


if __name__ == "__main__":
    main()
