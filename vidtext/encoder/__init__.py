"""SigLIP: pictures and texts as vectors in one space."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vidtext.encoder import model
from vidtext.encoder.cpu import CpuTower, exported
from vidtext.errors import InputError
from vidtext.runtime import fetch, usable_cores

Tower = Callable[[Sequence[np.ndarray]], np.ndarray]


def resolve_device(device: str) -> str:
    """Check a device's name. "auto" is a CUDA GPU where there is one."""
    if device == "cpu":
        return device
    if not re.fullmatch(r"auto|cuda(:\d+)?", device):
        raise InputError(f"device is {device!r}; it must be cpu, cuda, cuda:N or auto")
    import torch

    gpus = torch.cuda.device_count()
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

    def embed_images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        size = (model.IMAGE_PIXELS, model.IMAGE_PIXELS)
        squares = [np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR)) for image in images]
        return self._embed("image", squares)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed("text", [self._tokens(text) for text in texts])

    @staticmethod
    def logits(cosines: np.ndarray) -> np.ndarray:
        """The model's own log-odds that a text is a picture's caption."""
        return model.LOGIT_SCALE * cosines + model.LOGIT_BIAS

    def start_loading(self, name: str) -> None:
        """Prepare the model now if need be, then load its "image" or "text" tower beside the caller's own work."""
        if self.device == "cpu":
            exported()
        loader = ThreadPoolExecutor(1)
        loader.submit(self._tower, name)  # if it fails, the first use tries again, and raises
        loader.shutdown(wait=False)

    def _tower(self, name: str) -> Tower:
        with self._loading:
            if name not in self._towers:
                self._towers[name] = CpuTower(name, self._threads) if self.device == "cpu" else self._on_gpu(name)
            return self._towers[name]

    def _on_gpu(self, name: str) -> Tower:
        from vidtext.encoder import gpu, towers

        kind = towers.ImageTower if name == "image" else towers.TextTower
        return gpu.TorchTower(kind(fetch(model.PINNED)), self.device)

    def _embed(self, tower: str, inputs: Sequence[np.ndarray]) -> np.ndarray:
        if not inputs:
            return np.zeros((0, model.DIMENSIONS), np.float32)
        return unit(self._tower(tower)(inputs))

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_file=str(exported() / "tokenizer.model"))

    def _tokens(self, text: str) -> np.ndarray:
        pieces = self._tokenizer.encode(text.lower().encode(errors="replace"))[: model.TEXT_TOKENS - 1]
        return np.pad([*pieces, self._tokenizer.eos_id()], (0, model.TEXT_TOKENS - 1 - len(pieces))).astype(np.int64)


@cache
def average_picture() -> np.ndarray:
    """The unit mean of many unrelated pictures' vectors. benchmarks/average_picture.py makes it."""
    return np.load(Path(__file__).with_name("average_picture.npy"))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
