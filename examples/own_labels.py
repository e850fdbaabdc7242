"""Look for your own nouns and activities, with no training. `--labels FILE` does the same.

python examples/own_labels.py examples/cockatoo.mp4
"""

import sys
from pathlib import Path

import vidtext

describer = vidtext.Describer(labels=Path(__file__).with_name("labels.txt"))
print(describer.describe(sys.argv[1]).sentence)
