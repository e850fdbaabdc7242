"""How often a clip keeps its subject and verb when it is encoded again, resized, mirrored or trimmed."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.measuring import ffmpeg
from scripts.folds import add_folds_option, describers
from scripts.paths import DATA
from scripts.planner_fitting.clips import CAPTION_SETS, captioned_clips

H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"
EDITS = {
    "encoded again": "-crf 28",
    "resized to three quarters": "-vf scale=trunc(iw*3/8)*2:-2",
    "mirrored": "-vf hflip",
    "trimmed by 0.5 s": "-ss 0.5",
}
MSRVTT_STRIDE = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    parser.add_argument("--work", type=Path, help="keep the edited clips here, for the next run")
    arguments, kept = parser.parse_args(), defaultdict(list)
    clips = captioned_clips(arguments.data)
    clips = [one for place, one in enumerate(clips) if one.collection == "msvd" or place % MSRVTT_STRIDE == 0]
    with tempfile.TemporaryDirectory() as scratch:
        (work := arguments.work or Path(scratch)).mkdir(exist_ok=True)
        for fold, describer in enumerate(describers(arguments.folds)):
            for clip in (one for one in clips if one.fold == fold):
                copies = {work / f"{clip.path.stem}-{place}.mp4": edit for place, edit in enumerate(EDITS.values())}
                for path in (path for path in copies if not path.exists()):
                    ffmpeg(clip.path, f"{copies[path]} {H264}", path)
                original, *edited = ((one.subject, one.verb) for one in describer.describe_many([clip.path, *copies]))
                kept[clip.collection].append([one == original for one in edited])
    print(f"| clips | {' | '.join(EDITS)} | all four |\n|" + "---|" * (len(EDITS) + 2))
    for name in CAPTION_SETS:
        shares = [*np.mean(kept[name], axis=0), np.mean(kept[name])]
        print(f"| {len(kept[name])} of {name} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
