"""The labelled clips, their folds, and their embeddings, which are cached so that a trial takes seconds."""

import csv
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from vidtext_detectors import siglip, xclip

from scripts.reading import clip_embeddings, still_embeddings
from scripts.stills import Still, fold_of
from vidtext import Embedding, Evidence, Settings
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.evaluation.captions import read_captioned_clips
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights

CAPTION_SETS = ("msrvtt", "msvd")


@dataclass(eq=False)
class Clip:
    """A clip, or a still that stands for one."""

    path: Path
    collection: str
    fold: int  # clips of one source video, take or person share it
    captions: list[str] = field(default_factory=list)
    is_reserved: bool = False  # a fifth of the captioned videos play no part in development
    action: str | None = None  # its folder's label, if it has no captions
    source: str = ""  # of a still: the video or the action that it is from
    pictures: list[Embedding] = field(default_factory=list)
    window: Embedding | None = None

    @property
    def embeddings(self) -> list[Embedding]:
        return [*self.pictures, *filter(None, [self.window])]


class Detectors:
    """The default ones, with their encoding apart from their scoring."""

    def __init__(self, knowledge: Knowledge) -> None:
        settings = Settings(knowledge=knowledge)
        self.pictures, self.motion = siglip.SiglipDetector(settings), xclip.XclipDetector(settings)

    def evidence(self, clip: Clip, weights: FittedWeights) -> list[Evidence]:
        moving = self.motion.evidence(clip.window.vector, weights, seconds=0, end_seconds=1) if clip.window else ()
        still = self.pictures.evidence(clip.pictures, weights)
        found = {"siglip": still, "xclip": moving}
        return [item.found_by(name, open_vocabulary=True) for name, items in found.items() for item in items]

    def embed_all(self, clips: list[Clip]) -> list[Clip]:
        return list(ordered_map(self.embed, clips, usable_cores()))

    def embed(self, clip: Clip, start: float | None = None, end: float | None = None) -> Clip:
        clip.pictures, clip.window = clip_embeddings(clip.path, start, end)
        return clip


def captioned_clips(data: Path) -> list[Clip]:
    with (data / "msrvtt" / "clips.tsv").open(encoding="utf-8") as file:
        sources = {row["clip"]: row["source_video"] for row in csv.DictReader(file, delimiter="\t")}
    clips = []
    for name in CAPTION_SETS:
        for path, captions in read_captioned_clips(data / name).items():
            source = sources.get(path.stem) or path.stem.rsplit("_", 2)[0]
            clips.append(Clip(path, name, fold_of(source), captions, is_reserved=zlib.crc32(source.encode()) % 5 == 0))
    return clips


def embedded_stills(stills: list[Still]) -> list[Clip]:
    pictures = ordered_map(still_embeddings, map(Still.files, stills), usable_cores())
    return [
        Clip(
            one.archive / one.name,
            one.collection,
            one.fold,
            one.captions,
            action=None if one.captions else one.source,
            source=one.source,
            pictures=found,
        )
        for one, found in zip(stills, pictures, strict=True)
    ]
