"""DETR's speed at several picture sizes, and how well each size finds what the captions name."""

import argparse
import json
import re
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score
from vidtext_detectors.boxes.detr import PIXELS, DetrDetector

from scripts.paths import DATA
from vidtext import Sampling
from vidtext.video import find_clips, read_frames

AREAS = (256 * 384, PIXELS, 512 * 768, 800 * 1200)  # the last is the size that DETR was tested at
MIN_CAPTION_SHARE = 0.15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", default=DATA / "msvd", help="a folder with clips/ and captions.json"
    )
    arguments = parser.parse_args()
    captions = json.loads((arguments.data / "captions.json").read_text(encoding="utf-8"))
    clips = find_clips(arguments.data / "clips")
    images = []
    for clip in clips:
        frames = list(read_frames(clip, Sampling()))
        images.append(frames[len(frames) // 2].image)
    print("pixels   ms a frame  CPU ms  average precision  named class in top 5")
    for pixels in AREAS:
        detector = DetrDetector(pixels=pixels)
        detector.find(images[0])
        start, cpu_start = time.perf_counter(), time.process_time()
        found = [detector.find(image) for image in images]
        wall_ms = (time.perf_counter() - start) / len(images) * 1000
        cpu_ms = (time.process_time() - cpu_start) / len(images) * 1000
        # Captions say "man" or "girl" for a person, who is in nearly every clip anyway.
        labels = sorted({label for each in found for label in each.labels} - {"person"})
        scores = np.array([[f.probabilities[f.labels == name].max(initial=0) for name in labels] for f in found])
        named = np.array([[is_named(name, captions[clip.stem]) for name in labels] for clip in clips])
        in_top_five = (scores >= np.sort(scores)[:, [-5]])[named]
        precision = average_precision_score(named.ravel(), scores.ravel())
        found_count = f"{in_top_five.sum()} of {named.sum()}"
        print(f"{pixels:7} {wall_ms:11.0f} {cpu_ms:7.0f} {precision:18.3f}  {found_count}")


def is_named(label: str, captions: list[str]) -> bool:
    return np.mean([bool(re.search(rf"\b{label}s?\b", text)) for text in captions]) >= MIN_CAPTION_SHARE


if __name__ == "__main__":
    main()
