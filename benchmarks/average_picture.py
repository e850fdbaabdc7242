"""Rebuilds the encoder's average picture from a folder of JPEG files that have nothing to do with any test clip.

python benchmarks/average_picture.py FOLDER vidtext/encoder/average_picture.npy

The shipped one is of Debian 12's opencv-doc and python3-skimage packages, unpacked into one folder.
"""

import random
import re
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from vidtext.models.siglip import Encoder, unit

REPETITIVE = re.compile("left|right|scenetext")  # series of calibration boards and signs

paths = sorted(path for path in Path(sys.argv[1]).rglob("*.jpg") if not REPETITIVE.search(path.name))
large = [path for path in paths if path.is_file() and min(Image.open(path).size) >= 200]
images = [np.asarray(Image.open(path).convert("RGB")) for path in random.Random(0).sample(large, min(150, len(large)))]
np.save(sys.argv[2], unit(Encoder().embed_images(images).mean(axis=0)))
print(f"{len(images)} pictures")
