"""Timelines of videos made by joining captioned clips: joins found, segments a clip, and CIDEr."""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

import vidtext
from benchmarks.measuring import ffmpeg
from scripts.paths import DATA
from vidtext.evaluation.captions import read_captioned_clips, score_captions
from vidtext.video import Video

CLIPS_A_VIDEO = 13
FITTED = "scale=480:360:force_original_aspect_ratio=decrease,pad=480:360:-1:-1,setsar=1,fps=25"


def join(clips, target, fitted=FITTED):
    """Write the clips as one video, encoded anew so that no keyframe marks a join. Gives the times of its edges."""
    pieces = [
        ffmpeg(clip, f"-vf {fitted} -c:v libx264 -preset ultrafast -qp 10", target.with_name(f"{n}.mp4"))
        for n, clip in enumerate(clips)
    ]
    listing = target.with_suffix(".ffconcat")
    listing.write_text("ffconcat version 1.0\n" + "".join(f"file {piece.name}\n" for piece in pieces))
    ffmpeg(listing, "-c:v libx264 -preset veryfast -sc_threshold 0", target)
    return np.cumsum([0, *(Video(piece).duration_seconds for piece in pieces)])


def score(timelines, references):
    """`timelines` pairs each video's events with its edges. Each clip gets the sentence that covers most of it."""
    misses, sentences, segments = [], [], 0
    for events, edges in timelines:
        starts, ends = np.array([(event.start_seconds, event.end_seconds) for event in events]).T
        misses += np.abs(edges[1:-1, None] - starts).min(axis=1).tolist()
        overlaps = np.minimum(edges[1:, None], ends) - np.maximum(edges[:-1, None], starts)
        sentences += [events[index].sentence for index in overlaps.argmax(axis=1)]
        segments += len(events)
    return (
        f"{sum(miss <= 1 for miss in misses)} of {len(misses)} joins found within 1 s "
        f"(median miss {np.median(misses):.2f} s), "
        f"{segments / len(sentences):.2f} segments a clip, CIDEr {score_captions(sentences, references).cider:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", default=DATA / "msvd", help="a folder with clips/ and captions.json"
    )
    parser.add_argument(
        "--seed", type=int, default=2, help="for the order of the clips; thresholds were set on 0 and 1"
    )
    arguments = parser.parse_args()
    captions = read_captioned_clips(arguments.data)
    clips = random.Random(arguments.seed).sample(list(captions), len(captions))
    references, describer, timelines = [captions[clip] for clip in clips], vidtext.Describer(), []
    with tempfile.TemporaryDirectory() as scratch:
        for first in range(0, len(clips), CLIPS_A_VIDEO):
            edges = join(clips[first : first + CLIPS_A_VIDEO], video := Path(scratch, "joined.mp4"))
            timelines.append((list(describer.timeline(video)), edges))
    print(score(timelines, references))
    alone = [description.sentence for description in describer.describe_many(clips)]
    print(f"described one by one: CIDEr {score_captions(alone, references).cider:.1f}")


if __name__ == "__main__":
    main()
