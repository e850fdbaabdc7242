"""Out-of-fold sentences with the default settings, beside the peer's."""

import argparse
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.peer import Peer
from scripts.caching import cached
from scripts.entailment import MODEL
from scripts.folds import add_folds_option, describe_out_of_fold
from scripts.paths import DATA
from scripts.planner_fitting.clips import Clip, captioned_clips
from scripts.sentence_scores import SentenceScores, score_sentences
from vidtext import Description

MSRVTT_FRAMES = 4  # these clips are long, and the peer is slow
START_SECONDS = (0, 0.3, 0.55, 0.8)  # MSVD's clips are few, so its scores swing with the frames that are chosen

_peer = cache(Peer)


def peers_sentence(clip: Clip) -> str:
    made_by = Path(__file__).parents[1].joinpath("peer.py").read_bytes()
    return cached(lambda: _peer().describe(clip.path, most_frames=MSRVTT_FRAMES), clip.path.read_bytes(), made_by)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    add_folds_option(parser)
    parser.add_argument("--judge", default=MODEL, help="the NLI model that judges entailment")
    arguments = parser.parse_args()
    everything = captioned_clips(arguments.data)
    msrvtt, msvd = ([one for one in everything if one.collection == name] for name in ("msrvtt", "msvd"))
    reserved = [one for one in msrvtt if one.is_reserved]

    def scores(clips: Sequence[Clip], sentences: Sequence[str | None], tags: Sequence = ()) -> SentenceScores:
        rivals = [one.captions for one in everything if one.collection == clips[0].collection and one not in clips]
        return score_sentences(sentences, [one.captions for one in clips], tags, rivals=rivals, model=arguments.judge)

    def ours(clips: Sequence[Clip], said: dict[Clip, Description]) -> SentenceScores:
        return scores(clips, [said[one].sentence for one in clips], [list(said[one].tags) for one in clips])

    print(f"| clips | system | {SentenceScores.HEADINGS} |\n|" + "---|" * 8)
    said = describe_out_of_fold(msrvtt, arguments.folds)
    print(f"| all {len(msrvtt)} of MSR-VTT | vidtext | {ours(msrvtt, said)} |")
    print(f"| the {len(reserved)} reserved ones | vidtext | {ours(reserved, said)} |")
    print(f"| | the peer | {scores(reserved, list(map(peers_sentence, reserved)))} |", flush=True)
    by_start = [ours(msvd, describe_out_of_fold(msvd, arguments.folds, start_seconds=one)) for one in START_SECONDS]
    mean = SentenceScores(*np.mean([list(vars(one).values()) for one in by_start], axis=0))
    print(f"| {len(msvd)} of MSVD, the mean of {len(by_start)} start times | vidtext | {mean} |")
    lines = (arguments.data / "msvd" / "peer-sentences.jsonl").read_text(encoding="utf-8").splitlines()
    theirs = {Path(record["path"]).stem: record["sentence"] for record in map(json.loads, lines)}
    print(f"| | the peer | {scores(msvd, [theirs[one.path.stem] for one in msvd])} |")


if __name__ == "__main__":
    main()
