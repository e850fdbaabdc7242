"""Whether confident sentences are more often right. Draws the reliability plot.

A sentence is right if its subject and verb are both those of most captions, as `vidtext eval triples` matches them.
It is supported if some caption of its clip uses each of its content words.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import vidtext
from benchmarks.measuring import DATA
from vidtext.evaluation.captions import read_captioned_clips, score_captions
from vidtext.evaluation.triples import comparable, gold_triples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", default=DATA / "msvd", help="a folder with clips/ and captions.json"
    )
    parser.add_argument("--plot", type=Path, help="where to save the reliability plot")
    arguments = parser.parse_args()
    captions = read_captioned_clips(arguments.data)
    describer = vidtext.Describer()
    described, lexicon = list(describer.describe_many(captions)), describer.knowledge.lexicon
    confidence = np.array([description.confidence for description in described])
    said = [comparable((one.subject, one.verb, None, None), lexicon) for one in described]
    right = np.array(
        [ours[:2] == gold[:2] for ours, gold in zip(said, gold_triples(list(captions.values()), lexicon), strict=True)]
    )
    pairs = zip(described, captions.values(), strict=True)
    supported = np.array([score_captions([one.sentence], [texts]).unsupported == 0 for one, texts in pairs])
    cider = np.array(score_captions([one.sentence for one in described], list(captions.values())).cider_by_clip)
    ranked = np.argsort(confidence)
    for name, half in zip(("less", "more"), np.array_split(ranked, 2), strict=True):
        print(
            f"{name} confident half: {right[half].sum()} of {len(half)} right, {supported[half].sum()} supported, "
            f"CIDEr {cider[half].mean():.0f}"
        )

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
    if arguments.plot:
        figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
