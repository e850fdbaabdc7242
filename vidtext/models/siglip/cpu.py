"""Prepares SigLIP's parts in the cache, and runs its towers on the CPU. Each core takes whole inputs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vidtext.models.cache import prepared
from vidtext.models.hub import Repository
from vidtext.models.runtime import Network
from vidtext.models.siglip import model

PARTS = ("image", "text", "tokenizer")


def prepare(part: str, copy: Path | None = None) -> Path:
    """The folder of one of the PARTS. Each is fetched when it is first needed."""

    def build(repository: Repository, folder: Path) -> None:
        from vidtext.models.siglip import graphs

        if part == "tokenizer":
            (folder / "tokenizer.model").write_bytes(repository.part(model.TOKENIZER).read())
        else:
            (graphs.build_image_tower if part == "image" else graphs.build_text_tower)(repository, folder)

    return prepared(model.PINNED, f"{part}-{1 + (part == 'image')}", build, copy=copy)


class ImageTower:
    """For each picture, a row for its embedding and then one for each patch."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._network = Network(folder / "model.xml", threads=threads, streams=threads, int8=True)

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        outputs = self._network.run_many([image[None]] for image in images)
        return np.array([np.vstack([vector, patches[0]]) for vector, patches in outputs])


class TextTower:
    def __init__(self, folder: Path, threads: int) -> None:
        self._network = Network(folder / "model.xml", threads=threads, streams=threads, int8=True)
        self._codes = np.load(folder / "token-codes.npy", mmap_mode="r")
        self._scales = np.load(folder / "token-scales.npy")

    def __call__(self, texts: Sequence[np.ndarray]) -> np.ndarray:
        embedded = ([(self._codes[tokens] * self._scales[tokens])[None]] for tokens in texts)
        return np.concatenate([vector for (vector,) in self._network.run_many(embedded)])
