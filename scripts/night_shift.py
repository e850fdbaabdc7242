"""Measures how a night camera moves a picture's embedding, on simulated ones, and writes weights/night.npy."""

import argparse
from pathlib import Path

import numpy as np
from vidtext_detectors.exposure import NIGHT_SHIFT_FILE, evened_out

from scripts.caching import CachingEncoder
from scripts.paths import DATA
from scripts.planner_fitting.clips import captioned_clips
from vidtext.core.evidence import OVERVIEW
from vidtext.video import read_frames

PICTURES = 200


def at_night(image: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Grey, dim, darker at the corners, and grainy."""
    down, across = np.ogrid[-1 : 1 : image.shape[0] * 1j, -1 : 1 : image.shape[1] * 1j]
    gain, corners, black, grain = generator.uniform([0.3, 0, 0, 2], [0.55, 0.45, 15, 9])
    light = image @ [0.299, 0.587, 0.114] * gain * (1 - corners * (down**2 + across**2)) - black
    return np.dstack([generator.normal(light, grain).clip(0, 255).astype(np.uint8)] * 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    clips = [one for one in captioned_clips(parser.parse_args().data) if not one.is_reserved][:PICTURES]
    days, generator = [next(read_frames(clip.path, OVERVIEW)).image for clip in clips], np.random.default_rng(0)
    encoder, nights = CachingEncoder(), [evened_out(at_night(image, generator)) for image in days]
    np.save(str(NIGHT_SHIFT_FILE), (encoder.embed_images(nights) - encoder.embed_images(days)).mean(axis=0))


if __name__ == "__main__":
    main()
