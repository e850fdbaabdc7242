"""The labelled clips, their folds, and their embeddings, which are cached so that a trial takes seconds."""

import csv
import hashlib
import pickle
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xxhash
from vidtext_detectors import exposure, keyframes, siglip, windows, xclip

from vidtext import Embedding, Evidence, Settings
from vidtext.core.files import atomically, cache_folder
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.evaluation.captions import read_captioned_clips
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FittedWeights
from vidtext.models.siglip import Encoder
from vidtext.models.vector_cache import cached_vectors
from vidtext.segmenting.parts import read_parts
from vidtext.video import Video

FOLDS = 5
CAPTION_SETS = ("msrvtt", "msvd")


@dataclass(eq=False)
class Clip:
    path: Path
    collection: str
    fold: int  # clips of one source video, take or person share it
    captions: list[str] = field(default_factory=list)
    is_reserved: bool = False  # a fifth of the captioned videos play no part in development
    action: str | None = None  # its folder's label, if it has no captions
    pictures: list[Embedding] = field(default_factory=list)
    window: Embedding | None = None

    @property
    def embeddings(self) -> list[Embedding]:
        return [*self.pictures, *filter(None, [self.window])]


class CachingEncoder(Encoder):
    def _embed(self, tower, inputs):
        keys = [xxhash.xxh3_128_hexdigest(one.tobytes()) for one in inputs]
        by_key, embed = dict(zip(keys, inputs, strict=True)), super()._embed
        vectors = cached_vectors("pictures", keys, lambda new: embed(tower, [by_key[key] for key in new]), batch_size=8)
        return vectors.astype(np.float32)


class Detectors:
    """The default ones, with their encoding apart from their scoring."""

    def __init__(self, knowledge: Knowledge) -> None:
        settings = Settings(knowledge=knowledge)
        self.pictures, self.motion = siglip.SiglipDetector(settings), xclip.XclipDetector(settings)
        self.pictures.encoder = CachingEncoder()
        self._recipe = b"".join(Path(module.__file__).read_bytes() for module in (exposure, keyframes, windows))

    def evidence(self, clip: Clip, weights: FittedWeights) -> list[Evidence]:
        moving = self.motion.evidence(clip.window.vector, weights, seconds=0, end_seconds=1) if clip.window else ()
        still = self.pictures.evidence(clip.pictures, weights)
        return [*(item.found_by("siglip") for item in still), *(item.found_by("xclip") for item in moving)]

    def embed_all(self, clips: list[Clip]) -> list[Clip]:
        return list(ordered_map(self.embed, clips, usable_cores()))

    def embed(self, clip: Clip, start: float | None = None, end: float | None = None) -> Clip:
        """As describing would. A second cache, by clip, saves the decoding too."""
        recipe = clip.path.read_bytes() + self._recipe + repr((start, end)).encode()
        cached = cache_folder("fitting", f"{xxhash.xxh3_128_hexdigest(recipe)}.pickle")
        if not cached.exists():
            with Video(clip.path, start_seconds=start, end_seconds=end, threads=1) as video:
                parts = read_parts(video, [self.pictures.sampling, self.motion.sampling], timeline=False)
                frames = max(parts, key=lambda part: part.end_seconds - part.start_seconds).visible_frames
            pictures = self.pictures.embed(frames[self.pictures.sampling]) if frames else []
            encoder = self.motion.encoder
            window = frames and windows.busiest_window(
                frames[self.motion.sampling], encoder.frames, encoder.side_pixels
            )
            with atomically(cached) as scratch:
                scratch.write_bytes(pickle.dumps((pictures, xclip.embed_window(encoder, window) if window else None)))
        clip.pictures, clip.window = pickle.loads(cached.read_bytes())
        return clip


def captioned_clips(data: Path) -> list[Clip]:
    with (data / "msrvtt" / "clips.tsv").open(encoding="utf-8") as file:
        sources = {row["clip"]: row["source_video"] for row in csv.DictReader(file, delimiter="\t")}
    clips = []
    for name in CAPTION_SETS:
        for path, captions in read_captioned_clips(data / name).items():
            source = (sources.get(path.stem) or path.stem.rsplit("_", 2)[0]).encode()
            fold = hashlib.sha256(source).digest()[0] % FOLDS
            clips.append(Clip(path, name, fold, captions, is_reserved=zlib.crc32(source) % 5 == 0))
    return clips
