"""One table of every command and the Python API, on small and large inputs made from the example clip.

Cold is a whole process; warm is a Python call with the models loaded. The peer runs warm, on the short clips.
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import EXAMPLE, copies, ffmpeg, measure, vidtext
from benchmarks.peer import Peer
from vidtext import Describer, Searcher, feel

CODECS = {"H.264": "-c:v libx264 -preset veryfast", "AV1": "-c:v libsvtav1 -preset 12"}
VIDEOS = [
    (240, "H.264", 1), (240, "H.264", 10), (720, "H.264", 10), (720, "AV1", 10), (1080, "H.264", 10),
    (2160, "H.264", 10), (2160, "AV1", 10), (720, "H.264", 600), (240, "H.264", 3600),
]  # fmt: skip


def video(inputs, height, codec, seconds):
    target = inputs / f"{height}p-{codec}-{seconds}s.mp4"
    if not target.exists():
        if seconds > 10:
            ffmpeg(video(inputs, height, codec, 10), "-c copy", target, loops=seconds // 10 - 1)
        else:
            ffmpeg(EXAMPLE, f"-t {seconds} -vf scale=-2:{height},fps=30 -pix_fmt yuv420p {CODECS[codec]}", target)
    return target


def seconds_of(call, repeats):
    def once():
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def row(name, size, arguments, warm=None, rival=None, *, repeats=2):
    cold = min(measure(vidtext(*arguments)) for _ in range(repeats))
    warm_seconds = warm and seconds_of(warm, repeats)
    ratio = rival and f"{seconds_of(rival, 1) / warm_seconds:.0f}"
    cells = name, size, f"{cold.seconds:.1f}", f"{cold.peak_megabytes:.0f}", warm and f"{warm_seconds:.3f}", ratio
    print("| " + " | ".join(cell or "" for cell in cells) + " |", flush=True)


def describe_row(describer, peer, inputs, height, codec, seconds):
    clip, short = video(inputs, height, codec, seconds), seconds <= 10
    warm, rival = (lambda: describer.describe(clip)), (lambda: peer.describe(clip))
    row(
        "describe",
        f"{height}p {codec}, {seconds} s",
        ["describe", clip],
        short and warm,
        short and rival,
        repeats=1 + short,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the input videos for the next run")
    arguments = parser.parse_args()
    os.environ["SVT_LOG"] = "1"
    with tempfile.TemporaryDirectory() as temporary:
        work, inputs = Path(temporary), arguments.inputs or Path(temporary, "inputs")
        inputs.mkdir(exist_ok=True)
        describer, peer, paper, clip = Describer(), Peer(), Describer(preset="paper"), video(inputs, 240, "H.264", 10)
        peer.describe(video(inputs, 240, "H.264", 1))
        print("| command | input | cold, s | cold, MB | warm, s | x peer |\n|" + "---|" * 6)
        for form in VIDEOS:
            describe_row(describer, peer, inputs, *form)
        row(
            "describe --timeline",
            "720p H.264, 600 s",
            ["describe", "--timeline", video(inputs, 720, "H.264", 600)],
            repeats=1,
        )
        row(
            "describe --preset paper",
            "240p, 10 s",
            ["describe", "--preset", "paper", clip],
            lambda: paper.describe(clip),
        )
        row("detect", "240p, 10 s", ["detect", clip], lambda: describer.detect(clip))
        row(
            "feel",
            "",
            ["feel", "--activity", "hug", "--subject", "woman"],
            lambda: feel(activity="hug", subject="woman"),
        )
        for count in (10, 100):
            folder, output = copies(shutil.copy(clip, work), work / f"{count}", count), work / f"{count}.jsonl"
            row("annotate", f"{count} clips of 10 s", ["annotate", folder, "-o", output], repeats=1)
        searcher = Searcher(output)
        row("search", "100 clips", ["search", "a white bird", output], lambda: searcher.search("a white bird"))
        row("report", "100 clips", ["report", output, "-o", work / "report.html"])
        (work / "100" / "captions.json").write_text(json.dumps({str(number): ["a bird"] for number in range(100)}))
        row("eval captions", "100 clips of 10 s", ["eval", "captions", work / "100"], repeats=1)
        for number in range(12):
            (label := work / "labelled" / ("early", "late")[number // 6]).mkdir(parents=True, exist_ok=True)
            ffmpeg(EXAMPLE, f"-ss {number} -t 2 -vf scale=-2:240 -pix_fmt yuv420p", label / f"{number}.mp4")
        os.environ["VIDTEXT_CACHE"] = str(work / "cache")
        row("download", "from the hub's cache", ["download"], repeats=1)
        row("train", "12 clips of 2 s", ["train", work / "labelled", "-o", work / "model"], repeats=1)
        nouns, verbs = list(describer.knowledge.lexicon.nouns)[:40], ("holds", "moves", "watches", "cleans", "finds")
        (work / "corpus.txt").write_text(
            "".join(f"The {s} {v} the {o}.\n" for s in nouns for v in verbs for o in nouns)
        )
        row("mine", "8,000 sentences", ["mine", work / "corpus.txt", "-o", work / "knowledge"], repeats=1)


if __name__ == "__main__":
    main()
