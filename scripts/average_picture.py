"""Rebuilds the encoder's average picture from a folder of JPEG files that have nothing to do with any test clip.

The shipped one is of Debian 12's opencv-doc and python3-skimage packages, unpacked into one folder.
"""

import argparse
import random
import re
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measuring import ROOT
from vidtext.models.siglip import Encoder, unit

OUTPUT = ROOT / "vidtext" / "models" / "siglip" / "average_picture.npy"
REPETITIVE = re.compile("left|right|scenetext")  # series of calibration boards and signs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    arguments = parser.parse_args()
    paths = sorted(path for path in arguments.folder.rglob("*.jpg") if not REPETITIVE.search(path.name))
    large = [path for path in paths if path.is_file() and min(Image.open(path).size) >= 200]
    images = [
        np.asarray(Image.open(path).convert("RGB")) for path in random.Random(0).sample(large, min(150, len(large)))
    ]
    np.save(arguments.output, unit(Encoder().embed_images(images).mean(axis=0)))
    print(f"{len(images)} pictures")


if __name__ == "__main__":
    main()
