"""Whether confident sentences are more often right. Draws the reliability plot.

python benchmarks/confidence.py ../shared/data/msvd docs/reliability.png

A sentence is right if some caption of its clip uses each of its content words.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import vidtext
from vidtext.evaluation.captions import read_captioned_clips, score_captions

captions = read_captioned_clips(Path(sys.argv[1]))
described = list(vidtext.Describer().describe_many(captions))
confidence = np.array([description.confidence for description in described])
right = np.array(
    [
        score_captions([one.sentence], [texts]).unsupported == 0
        for one, texts in zip(described, captions.values(), strict=True)
    ]
)
cider = np.array(score_captions([one.sentence for one in described], list(captions.values())).cider_by_clip)
ranked = np.argsort(confidence)
for name, half in zip(("less", "more"), np.array_split(ranked, 2), strict=True):
    print(f"{name} confident half: {right[half].sum()} of {len(half)} right, CIDEr {cider[half].mean():.0f}")

bins = np.array_split(ranked, 5)
shares = np.array([right[rows].mean() for rows in bins])
errors = np.sqrt(shares * (1 - shares) / list(map(len, bins)))
figure = Figure(figsize=(5, 3.6), layout="constrained")
axes = figure.subplots()
axes.plot([0, 1], [0, 1], ":", color="grey", label="share right = confidence")
axes.errorbar(
    [confidence[rows].mean() for rows in bins],
    shares,
    errors,
    marker="o",
    capsize=3,
    label=f"fifths of {len(ranked)} clips",
)
axes.set(xlabel="confidence", ylabel="share of sentences right", xlim=(0, 1), ylim=(0, 1.02))
axes.legend(loc="lower right")
figure.savefig(sys.argv[2], dpi=110)
