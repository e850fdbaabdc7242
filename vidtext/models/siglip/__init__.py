"""SigLIP: pictures and texts as vectors in one space."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vidtext.core.errors import InputError, require
from vidtext.core.parallel import usable_cores
from vidtext.models.siglip import cpu, model
from vidtext.models.vector_cache import cached_vectors

Tower = Callable[[Sequence[np.ndarray]], np.ndarray]


def resolve_device(device: str) -> str:
    """Check a device's name. "auto" is a CUDA GPU if there is one and the gpu extra is installed."""
    if device == "cpu":
        return device
    if not re.fullmatch(r"auto|cuda(:\d+)?", device):
        raise InputError(f"device is {device!r}; it must be cpu, cuda, cuda:N or auto")
    if device == "auto" and not (find_spec("torch") and find_spec("transformers")):
        return "cpu"
    gpus = require("torch", extra="gpu").cuda.device_count()
    if device == "auto":
        return "cuda" if gpus else "cpu"
    if int(device.partition(":")[2] or 0) >= gpus:
        raise InputError(f"device is {device!r}, but torch finds {gpus} CUDA GPUs; use cpu or auto")
    return device


class Encoder:
    """Gives unit float32 rows. Each tower loads on first use. Threads may share one."""

    name = model.NAME

    def __init__(self, *, device: str = "cpu", threads: int | None = None) -> None:
        self.device = resolve_device(device)
        self._threads = threads or usable_cores()
        self._towers: dict[str, Tower] = {}
        self._loading = threading.Lock()
        self._folder = cache(cpu.prepare)  # checking a folder reads all of it

    def embed_images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        size = (model.IMAGE_PIXELS, model.IMAGE_PIXELS)
        squares = [np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR)) for image in images]
        return self._embed("image", squares)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed("text", [self._tokens(text) for text in texts])

    def embed_texts_cached(self, texts: Sequence[str], *, progress: bool = False) -> np.ndarray:
        """Through the user's cache: a text costs a third of a picture, and there may be thousands."""
        rows = cached_vectors(model.TEXT.sha256[:16], texts, self.embed_texts, batch_size=64, progress=progress)
        return rows.astype(np.float32).reshape(len(texts), model.DIMENSIONS)

    @staticmethod
    def logits(cosines: np.ndarray) -> np.ndarray:
        """The model's own log-odds that a text is a picture's caption."""
        return model.LOGIT_SCALE * cosines + model.LOGIT_BIAS

    def start_loading(self, name: str) -> None:
        """Prepare the model now if need be, then load its "image" or "text" tower beside the caller's own work."""
        if self.device == "cpu":
            self._folder(name)
        loader = ThreadPoolExecutor(1)
        loader.submit(self._tower, name)  # if it fails, the first use tries again, and raises
        loader.shutdown(wait=False)

    def _tower(self, name: str) -> Tower:
        with self._loading:
            if name not in self._towers:
                self._towers[name] = self._load(name)
            return self._towers[name]

    def _load(self, name: str) -> Tower:
        if self.device == "cpu":
            return (cpu.ImageTower if name == "image" else cpu.TextTower)(self._folder(name), self._threads)
        from vidtext.models.siglip import gpu

        return gpu.load_tower(name, self.device)

    def _embed(self, tower: str, inputs: Sequence[np.ndarray]) -> np.ndarray:
        if not inputs:
            return np.zeros((0, model.DIMENSIONS), np.float32)
        return unit(self._tower(tower)(inputs))

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        # As bytes, since sentencepiece cannot open a non-ASCII path on Windows.
        return SentencePieceProcessor(model_proto=(cpu.prepare("tokenizer") / "tokenizer.model").read_bytes())

    def _tokens(self, text: str) -> np.ndarray:
        pieces = self._tokenizer.encode(text.lower().encode(errors="replace"))[: model.TEXT_TOKENS - 1]
        return np.pad([*pieces, self._tokenizer.eos_id()], (0, model.TEXT_TOKENS - 1 - len(pieces))).astype(np.int64)


@cache
def average_picture() -> np.ndarray:
    """The unit mean of many unrelated pictures' vectors. scripts/average_picture.py makes it."""
    return np.load(Path(__file__).with_name("average_picture.npy"))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
