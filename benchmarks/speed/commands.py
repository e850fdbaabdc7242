"""One table of every command and its Python call, on small and large inputs of real footage.

Cold is a whole process; warm is a Python call with the models loaded. The peer runs warm, on the short clips.
"""

import argparse
import gc
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import vidtext as api
from benchmarks.footage import H264, joined
from benchmarks.measuring import ffmpeg, measure, seconds_of, vidtext
from benchmarks.peer import Peer
from scripts.paths import DATA
from vidtext.video import Video, find_clips

CODECS = {"H.264": H264, "AV1": "-c:v libsvtav1 -preset 12"}
SHORT_VIDEOS = [
    (240, "H.264", 1), (240, "H.264", 10), (720, "H.264", 10), (720, "AV1", 10), (1080, "H.264", 10),
    (2160, "H.264", 10),
]  # fmt: skip
FORMATS = ("parquet", "csv", "videofolder", "webdataset", "elan", "youtube", "ffmetadata")
QUERY = "a dog in a pool"


def short_videos(footage, inputs, height, codec, seconds):
    options = f"-t {seconds} {CODECS[codec]}"
    return [joined([clip], height, inputs / f"{clip.stem}-{height}-{codec}-{seconds}.mp4", options) for clip in footage]


def still_video(inputs):
    """Ten minutes of an empty room, with three visits in the middle."""
    visits = DATA / "fixed-camera" / "visits.mp4"
    if not (target := inputs / "still.mp4").exists():
        empty = ffmpeg(ffmpeg(visits, "-t 4", inputs / "moment.mp4"), "-c copy", inputs / "empty.mp4", loops=65)
        joined([empty, visits, empty], 720, target)
    return target


def print_row(*cells):
    print("| " + " | ".join(cell or "" for cell in cells) + " |", flush=True)


def row(name, size, arguments, warm=None, *, repeats=1, video_seconds=None):
    cold = min(measure(vidtext(*arguments)) for _ in range(repeats))
    warm_cell = warm and f"{seconds_of(warm, repeats):.3f}"
    ratio = video_seconds and f"{video_seconds / cold.seconds:.0f} x real time"
    print_row(name, size, f"{cold.seconds:.1f}", f"{cold.peak_megabytes:.0f}", warm_cell, ratio)


def short_row(describer, peer, size, clips):
    """Means over the clips, which are described one at a time."""
    colds = [measure(vidtext("describe", clip)) for clip in clips]
    warm = seconds_of(lambda: [describer.describe(clip) for clip in clips], 2)
    rival = seconds_of(lambda: [peer.describe(clip) for clip in clips])
    cold = f"{sum(one.seconds for one in colds) / len(clips):.1f}", f"{max(one.peak_megabytes for one in colds):.0f}"
    print_row("describe", size, *cold, f"{warm / len(clips):.3f}", f"{rival / warm:.0f} x peer")


def describing(footage, inputs, work):
    describer, peer = api.Describer(), Peer()
    peer.describe(footage[0], one_frame=True)
    gc.freeze()  # or each system would pay for collecting the other's objects
    for form in SHORT_VIDEOS:
        short_row(describer, peer, "{}p {}, {} s".format(*form), short_videos(footage, inputs, *form))
    native = [clip for clip in find_clips(DATA / "chase" / "videos") if describer.describe(clip).video.height == 1080]
    short_row(describer, peer, f"{len(native)} chases shot in 1080p", native)


def long_videos(footage, inputs, work):
    edited = joined(find_clips(DATA / "msvd" / "clips"), 720, inputs / "edited.mp4")
    for name, video in (("65 clips joined", edited), ("mostly still", still_video(inputs))):
        seconds = Video(video).duration_seconds
        for options in ([], ["--timeline"]):
            size = f"720p, {seconds:.0f} s, {name}"
            row(" ".join(["describe", *options]), size, ["describe", video, *options], video_seconds=seconds)


def options(footage, inputs, work):
    clip, size = short_videos(footage, inputs, 720, "H.264", 10)[-1], "720p, 10 s"
    (labels := work / "labels.txt").write_text("walking\nriding a bicycle\ndog\n")
    for setup in ({"thorough": True}, {"detail": True}, {"actors": True}, {"labels": labels}, {"preset": "paper"}):
        ((name, value),), describer = setup.items(), api.Describer(**setup)
        option = [f"--{name}", *([] if value is True else [value])]
        row(
            f"describe --{name}{' paper' * (name == 'preset')}",
            size,
            ["describe", clip, *option],
            lambda one=describer: one.describe(clip),
            repeats=2,
        )
    describer, data = api.Describer(), clip.read_bytes()
    print_row("describe(bytes)", size, "", "", f"{seconds_of(lambda: describer.describe(data), 2):.3f}", "")
    row("detect", size, ["detect", clip], lambda: describer.detect(clip), repeats=2)
    asked = ["--activity", "hug", "--subject", "woman"]
    row("feel", "", ["feel", *asked], lambda: api.feel(activity="hug", subject="woman"), repeats=2)


def collections(footage, inputs, work):
    clips, output, size = DATA / "msvd" / "clips", work / "out.jsonl", "65 MSVD clips"
    row("annotate", size, ["annotate", clips, "-o", output])
    searcher = api.Searcher(output)
    row("search", size, ["search", QUERY, output], lambda: searcher.search(QUERY), repeats=2)
    row("search --cut", "its best 3 hits", ["search", QUERY, output, "--limit", 3, "--cut", work / "cuts"])
    unread = shutil.copy(max(footage, key=lambda clip: Video(clip).duration_seconds), work)
    for when in ("the first time", "again"):
        row("search VIDEO", f"{Video(unread).duration_seconds:.0f} s, {when}", ["search", QUERY, unread])
    row("report", size, ["report", output, "-o", work / "report.html"])
    for name in FORMATS:
        arguments = ["export", output, "-o", work / name, "--format", name]
        row(f"export {name}", size, arguments, lambda name=name: api.export(output, work / f"warm-{name}", format=name))
    row("export --unique", size, ["export", output, "-o", work / "unique.csv", "--unique"])
    print_row("read_embeddings", size, "", "", f"{seconds_of(lambda: list(api.read_embeddings(output))):.3f}", "")
    row("eval captions", size, ["eval", "captions", clips.parent])


def building(footage, inputs, work):
    os.environ["VIDTEXT_CACHE"] = str(work / "cache")
    row("download", "from the hub's cache", ["download"])
    row("train", "60 interactions", ["train", DATA / "actions" / "interactions", "-o", work / "model"])
    sentences = subprocess.check_output(["xz", "-dc", *DATA.glob("text/captions-didemo*")])
    (work / "corpus.txt").write_bytes(sentences)
    row("mine", f"{len(sentences.splitlines()):,} sentences", ["mine", work / "corpus.txt", "-o", work / "knowledge"])


PARTS = {part.__name__: part for part in (describing, long_videos, options, collections, building)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, help="a folder of a few clips of 10 s or more")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the input videos for the next run")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    os.environ["SVT_LOG"] = "1"
    with tempfile.TemporaryDirectory() as temporary:
        (inputs := arguments.inputs or Path(temporary, "inputs")).mkdir(exist_ok=True)
        print("| command | input | cold, s | cold, MB | warm, s | speed |\n|" + "---|" * 6)
        for part in arguments.only:
            PARTS[part](find_clips(arguments.footage), inputs, Path(temporary))


if __name__ == "__main__":
    main()
