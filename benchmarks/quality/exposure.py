"""How often a jump in exposure is taken for a cut, and how many cuts are kept, at each threshold for one view."""

import argparse
from pathlib import Path

import numpy as np

from scripts.paths import DATA
from vidtext.core.evidence import CUT_WATCH
from vidtext.segmenting import signatures
from vidtext.segmenting.boundaries import CUT_DISTANCE, LEAP_RATIO
from vidtext.segmenting.signatures import FrameSignature
from vidtext.video import find_clips, read_frames

EXPOSURES = (
    lambda x: x - 77,
    lambda x: x + 60,
    lambda x: x + 15,
    lambda x: x / 2,
    lambda x: 1.7 * x,
    lambda x: 16 * x**0.5,
)
JUMPS_A_CLIP = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    data, generator, jumps, cuts = parser.parse_args().data, np.random.default_rng(0), [], []
    for path in (*find_clips(data / "msrvtt" / "clips")[1::3], *find_clips(data / "msvd" / "clips")[1::2]):
        images = [frame.image for frame in read_frames(path, CUT_WATCH)]
        found = list(map(FrameSignature.of, images))
        distances = [0, *map(FrameSignature.raw_distance, found[1:], found), 0]
        jumped = generator.integers(1, len(found), JUMPS_A_CLIP)
        for at in range(1, len(found)):
            before, after = distances[at - 1], distances[at + 1]
            least = min(max(CUT_DISTANCE / 2, LEAP_RATIO * max(before, after)), CUT_DISTANCE + before / 2)
            if distances[at] > least:
                cuts.append((found[at - 1], found[at], least))
            elif at in jumped:
                exposed = generator.choice(EXPOSURES)(images[at].astype(float)).clip(0, 255).astype(np.uint8)
                jumps.append((found[at - 1], FrameSignature.of(exposed), least))
    print(f"| correlation | of {len(jumps)} jumps, cuts | of {len(cuts)} cuts by colour alone, kept |\n|---|---|---|")
    for signatures.SAME_VIEW_CORRELATION in (1, 0.9, 0.8, 0.7, 0.6, 0.5):
        shares = (np.mean([one.distance(other) > least for one, other, least in pairs]) for pairs in (jumps, cuts))
        print(f"| {signatures.SAME_VIEW_CORRELATION} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
