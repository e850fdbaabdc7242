"""How often search finds a caption's own clip, how well it knows a miss, and how long it takes."""

import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from annotation_copies import VIDTEXT, annotated, argument_parser, copy_over

from vidtext.collection.search.searcher import GOOD_MATCH_LOGIT, LOGIT_SPREAD, Searcher
from vidtext.collection.store.moments import MomentStore
from vidtext.knowledge import Knowledge
from vidtext.models.siglip import Encoder

QUERY = "a dog in a pool"
FILTERS = ([], ["--subject", "dogs", "--verb", "swimming"], ["--verb", "yodel"], ["--feeling", "sad"])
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


def measure_speed(annotations: Path, scratch: Path, moments: int, runs: int) -> None:
    with MomentStore(annotations) as store:
        counts = np.concatenate([batch.counts for batch in store.moments(Encoder.name)])
    for copies in (1, math.ceil(moments / counts.sum())):
        copied = copy_over(annotations, scratch / f"{copies}.jsonl", copies)
        print(f"{copies * counts.sum():,} moments of {copies * len(counts):,} clips, as a whole process:")
        for filters in FILTERS if copies > 1 else FILTERS[:1]:
            seconds, cpu_seconds, megabytes = zip(
                *(run(["search", QUERY, copied, *filters]) for _ in range(runs)), strict=True
            )
            label = " ".join(filters) or "no filter"
            wall, cpu = statistics.median(seconds), statistics.median(cpu_seconds)
            print(f"  {label}: {wall:.2f} s ({cpu:.2f} s of CPU), {max(megabytes):.0f} MB")


def run(arguments: list) -> tuple[float, float, float]:
    started = time.perf_counter()
    process = subprocess.Popen([*VIDTEXT, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--captions", type=int, default=10, help="how many of each clip's captions to try")
    parser.add_argument("--moments", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        annotations = annotated(arguments, Path(scratch))
        if arguments.only != "quality":
            measure_speed(annotations, Path(scratch), arguments.moments, arguments.runs)
        if arguments.only != "speed":
            measure_quality(annotations, arguments.msvd, arguments.captions)


if __name__ == "__main__":
    main()
