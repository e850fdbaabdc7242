"""Out-of-fold sentences beside the peer's, on all of the MSVD clips and on the reserved MSR-VTT ones."""

import argparse
import json
from pathlib import Path

from benchmarks.peer import Peer
from scripts.paths import DATA
from vidtext.evaluation.captions import read_captioned_clips, score_captions

MSRVTT_FRAMES = 4  # these clips are long, and the peer is slow


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="from: python -m scripts.fit_planner --reserved --sentences FILE")
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    arguments = parser.parse_args()
    ours = {record["clip"]: record for record in read_lines(arguments.sentences)}
    msvd, msrvtt = (read_captioned_clips(arguments.data / name) for name in ("msvd", "msrvtt"))
    reserved = {clip: captions for clip, captions in msrvtt.items() if ours[clip.stem]["reserved"]}
    stored, peer = read_lines(arguments.data / "msvd" / "peer-sentences.jsonl"), Peer()
    theirs = {Path(record["path"]).stem: record["sentence"] for record in stored}
    theirs |= {clip.stem: peer.describe(clip, most_frames=MSRVTT_FRAMES) for clip in reserved}
    systems = {"vidtext": {name: record["sentence"] for name, record in ours.items()}, "the peer": theirs}
    print("| clips | system | CIDEr | standard error | BLEU-4 | unsupported |\n|" + "---|" * 6)
    for name, clips in (("MSR-VTT", reserved), ("MSVD", msvd)):
        for system, said in systems.items():
            scores = score_captions([said[clip.stem] for clip in clips], list(clips.values()))
            figures = f"{scores.cider:.1f} | {scores.cider_error:.1f} | {scores.bleu4:.0f} | {scores.unsupported:.1f}%"
            print(f"| {len(clips)} of {name} | {system} | {figures} |")


if __name__ == "__main__":
    main()
