"""How often DETR's tracks say that a person, animal or vehicle follows another, in chases and in other clips.

python benchmarks/following.py [../shared/data]
"""

import sys
from pathlib import Path

from vidtext import Describer
from vidtext.video import find_clips


def main(data: Path) -> None:
    describer = Describer(["detr"])
    nouns = describer.knowledge.lexicon.nouns
    actors = {noun for noun, entry in nouns.items() if entry.category in ("person", "animal", "vehicle")}
    for folder in ("chase/videos", "msvd/clips"):
        clips = find_clips(data / folder)
        following = [
            clip.stem
            for clip in clips
            if any(e.label == "follow" and {e.subject, e.object} <= actors for e in describer.detect(clip))
        ]
        print(f"{folder}: {len(following)} of {len(clips)}: {' '.join(following)}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
