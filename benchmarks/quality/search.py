"""How often search finds a caption's own clip, and how well it knows a miss."""

import json
import math
import random
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.annotation_copies import annotated, argument_parser
from vidtext.collection.search.searcher import GOOD_MATCH_LOGIT, LOGIT_SPREAD, Searcher
from vidtext.knowledge import Knowledge

FOLDS = 5


def key_nouns(captions: dict[str, list[str]]) -> dict[str, str]:
    """Each noun that half of some clip's captions use, with one such caption."""
    nouns = {name for name, noun in Knowledge().lexicon.nouns.items() if noun.category != "abstract"}
    found = {}
    for sentences in captions.values():
        counts = Counter(word for sentence in sentences for word in sorted(nouns.intersection(sentence.split())))
        for word in (word for word, count in counts.items() if len(word) > 2 and 2 * count >= len(sentences)):
            found[word] = next(sentence for sentence in sentences if word in sentence.split())
    return found


def measure_quality(annotations: Path, msvd: Path, captions_each: int) -> None:
    searcher = Searcher(annotations)
    captions, others = (json.loads((msvd / f"{name}.json").read_text()) for name in ("captions", "other-captions"))
    sample = [
        (clip, searcher.search(caption, limit=5))
        for clip, sentences in captions.items()
        for caption in random.Random(0).sample(sentences, min(captions_each, len(sentences)))
    ]
    for top in (1, 5):
        share = statistics.mean(clip in [Path(hit.path).stem for hit in hits[:top]] for clip, hits in sample)
        error = math.sqrt(share * (1 - share) / len(sample))
        print(f"own clip in the top {top}: {share:.1%} (standard error {error:.1%}) of {len(sample)} captions")

    def best_scores(queries):
        return [searcher.search(query, limit=1)[0].score for query in queries]

    used = {word for sentences in captions.values() for sentence in sentences for word in sentence.split()}
    absent = {noun: caption for noun, caption in key_nouns(others).items() if noun not in used}
    measure_threshold(
        {
            ("captions", True): [hits[0].score for _, hits in sample],
            ("nouns", True): best_scores(key_nouns(captions)),
            ("captions", False): best_scores(absent.values()),
            ("nouns", False): best_scores(absent),
        }
    )


def measure_threshold(scores: dict[tuple[str, bool], list[float]]) -> None:
    """The four kinds of query count alike."""
    for (kind, present), values in scores.items():
        share = statistics.mean(score < 0.5 for score in values)
        print(f"no good match: {share:.0%} of {len(values)} {'present' if present else 'absent'} {kind}")

    def accuracy(logit, folds):
        cut = 1 / (1 + math.exp((GOOD_MATCH_LOGIT - logit) / LOGIT_SPREAD))
        return statistics.mean(
            statistics.mean((score >= cut) == present for n, score in enumerate(values) if n % FOLDS in folds)
            for (_, present), values in scores.items()
        )

    logits, folds = np.arange(-10, -2, 0.25).tolist(), set(range(FOLDS))
    chosen = [max(logits, key=lambda logit: accuracy(logit, folds - {fold})) for fold in range(FOLDS)]
    held_out = statistics.mean(accuracy(logit, {fold}) for fold, logit in enumerate(chosen))
    print(f"the folds choose the logits {chosen}, and are right on {held_out:.0%} of held-out queries")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--captions", type=int, default=10, help="how many of each clip's captions to try")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_quality(annotated(arguments, Path(scratch)), arguments.msvd, arguments.captions)


if __name__ == "__main__":
    main()
