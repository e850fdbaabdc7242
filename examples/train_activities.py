"""Learn activities from DIR/LABEL/clip, then describe a clip with them.

python examples/train_activities.py DIR MODEL CLIP
"""

import sys

import vidtext
from vidtext.training import train

folder, model, clip = sys.argv[1:]
print(train(folder, model, progress=True))
print(vidtext.Describer(detectors=[model]).describe(clip).sentence)
