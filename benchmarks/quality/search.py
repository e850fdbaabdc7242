"""How often search finds a caption's own clip or its span in a longer video, and how well it knows a miss."""

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.footage import joined
from benchmarks.measuring import vidtext
from scripts.paths import DATA
from vidtext.collection.filters import Filters
from vidtext.collection.search.hit import Hit
from vidtext.collection.search.ranking import ranked_hits
from vidtext.collection.search.scoring import GOOD_MATCH_LOGIT, LOGIT_SPREAD, Encoders, Query, Weights
from vidtext.evaluation.captions import read_captioned_clips
from vidtext.knowledge import Knowledge
from vidtext.video import Video

FOLDS = 5
CLIPS_JOINED, JOINED_VIDEOS = 8, 8
RANKING_TRIALS = {"context": (0, 0.4, 0.8), "motion": (0, 0.15, 0.3), "centring": (0, 0.4, 0.8)}
SPAN_TRIALS = {"span_margin": (0, 0.025, 0.05), "span_share": (0, 0.5, 0.6, 0.7, 0.8, 0.9)}

encoders = cache(Encoders)
query_for = cache(lambda text: Query(text, encoders()))


class Case(NamedTuple):
    caption: str
    clip: Path
    annotations: Path
    span: tuple[float, float] = (0, 0)  # the clip's, in a joined video


def top_hit(text: str, annotations: Path, weights: Weights = Weights()) -> Hit:  # noqa: B008 (frozen)
    query = query_for(text)
    query.weights = weights
    with closing(ranked_hits(annotations, query, Filters())) as hits:
        return next(hits)


def is_own_clip(case: Case, hit: Hit) -> bool:
    return Path(hit.path).stem == case.clip.stem


def overlaps_enough(case: Case, hit: Hit) -> bool:
    starts, ends = (hit.start_seconds, case.span[0]), (hit.end_seconds, case.span[1])
    return min(ends) - max(starts) >= 0.5 * (max(ends) - min(starts))


def report(name: str, cases: Sequence[Case], is_right: Callable[[Case, Hit], bool], trials: dict) -> None:
    """The shipped weights; then each at other values, and what choosing among those gives on unseen clips."""

    @cache
    def verdicts(weights: Weights) -> np.ndarray:
        return np.array([is_right(case, top_hit(case.caption, case.annotations, weights)) for case in cases])

    print(f"{name}: {verdicts(Weights()).mean():.1%} of {len(cases)} captions", flush=True)
    folds = np.array([zlib.crc32(case.clip.name.encode()) % FOLDS for case in cases])
    for weight, values in trials.items():
        table = np.array([verdicts(Weights()._replace(**{weight: value})) for value in values])
        chosen = [table[:, folds != fold].mean(axis=1).argmax() for fold in range(FOLDS)]
        held_out = table[np.take(chosen, folds), np.arange(len(cases))].mean()
        tried = ", ".join(f"{value}: {row.mean():.1%}" for value, row in zip(values, table, strict=True))
        print(f"  {weight} {tried}; the folds choose {[values[at] for at in chosen]}, for {held_out:.1%}", flush=True)


def annotated(source: Path, output: Path) -> Path:
    """It resumes, so a kept folder saves the wait."""
    subprocess.run(vidtext("annotate", source, "-o", output), check=True, capture_output=True)
    return output


def joined_cases(captions: dict[Path, list[str]], stem: Path) -> list[Case]:
    clips, cases = random.Random(0).sample(list(captions), CLIPS_JOINED * JOINED_VIDEOS), []
    for number in range(JOINED_VIDEOS):
        some, start = clips[number::JOINED_VIDEOS], 0.0
        video = joined(some, 240, stem.with_name(f"{stem.name}-{number}.mp4"))
        annotations = annotated(video, video.with_suffix(".jsonl"))
        for clip in some:
            end = start + Video(clip).duration_seconds
            cases += (Case(caption, clip, annotations, (start, end)) for caption in captions[clip])
            start = end
    return cases


def key_nouns(captions: Sequence[list[str]]) -> dict[str, str]:
    """Each noun that half of some clip's captions use, with one such caption."""
    nouns = {name for name, noun in Knowledge().lexicon.nouns.items() if noun.category != "abstract"}
    found = {}
    for sentences in captions:
        counts = Counter(word for sentence in sentences for word in sorted(nouns.intersection(sentence.split())))
        for word in (word for word, count in counts.items() if len(word) > 2 and 2 * count >= len(sentences)):
            found[word] = next(sentence for sentence in sentences if word in sentence.split())
    return found


def measure_threshold(cases: Sequence[Case], msvd: Path) -> None:
    """Captions and nouns, whose subject is in some clip or in none. The four kinds of query count alike."""
    captions, others = (
        list(json.loads((msvd / f"{name}.json").read_text()).values()) for name in ("captions", "other-captions")
    )
    used = {word for sentences in captions for sentence in sentences for word in sentence.split()}
    absent = {noun: caption for noun, caption in key_nouns(others).items() if noun not in used}
    queries = {
        ("captions", True): [case.caption for case in cases],
        ("nouns", True): key_nouns(captions),
        ("captions", False): absent.values(),
        ("nouns", False): absent,
    }
    scores = {kind: [top_hit(text, cases[0].annotations).score for text in texts] for kind, texts in queries.items()}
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the annotations for the next run")
    parser.add_argument("--captions", type=int, default=4, help="how many of each clip's captions to try")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        for name in ("msvd", "msrvtt"):
            captions = read_captioned_clips(arguments.data / name)
            captions = {clip: random.Random(0).sample(texts, arguments.captions) for clip, texts in captions.items()}
            annotations = annotated(arguments.data / name / "clips", folder / f"{name}.jsonl")
            cases = [Case(caption, clip, annotations) for clip, texts in captions.items() for caption in texts]
            report(f"{name}, own clip first", cases, is_own_clip, RANKING_TRIALS if name == "msrvtt" else {})
            report(f"{name}, joined, IoU of 0.5", joined_cases(captions, folder / name), overlaps_enough, SPAN_TRIALS)
            if name == "msvd":
                measure_threshold(cases, arguments.data / name)


if __name__ == "__main__":
    main()
