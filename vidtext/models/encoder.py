"""What the encoders share: towers that load on first use, the choice of device, and cached vectors of texts."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from vidtext.core.errors import InputError, require
from vidtext.core.parallel import usable_cores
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


class TowerEncoder:
    """Gives unit float32 rows. Threads may share one."""

    name: str
    dimensions: int
    text_checksum: str
    prepare: Callable[[str], Path]  # gives a part's folder in the cache

    def __init__(self, *, device: str = "cpu", threads: int | None = None) -> None:
        self.device = resolve_device(device)
        self._threads = threads or usable_cores()
        self._towers: dict[str, Tower] = {}
        self._loading = threading.Lock()
        self._folder = cache(self.prepare)  # checking a folder reads all of it

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed("text", [self._tokens(text) for text in texts])

    def embed_texts_cached(self, texts: Sequence[str], *, progress: bool = False) -> np.ndarray:
        """Through the user's cache, since there may be thousands."""
        rows = cached_vectors(self.text_checksum[:16], texts, self.embed_texts, batch_size=64, progress=progress)
        return rows.astype(np.float32).reshape(len(texts), self.dimensions)

    def fetch(self, name: str) -> None:
        """Prepare one of the towers now, if need be."""
        if self.device == "cpu":
            self._folder(name)

    def start_loading(self, name: str) -> None:
        """Fetch a tower, then load it beside the caller's own work."""
        self.fetch(name)
        loader = ThreadPoolExecutor(1)
        loader.submit(self._tower, name)  # if it fails, the first use tries again, and raises
        loader.shutdown(wait=False)

    def _load(self, name: str) -> Tower:
        raise NotImplementedError

    def _tokens(self, text: str) -> np.ndarray:
        raise NotImplementedError

    def _tower(self, name: str) -> Tower:
        with self._loading:
            if name not in self._towers:
                self._towers[name] = self._load(name)
            return self._towers[name]

    def _embed(self, tower: str, inputs: Sequence[np.ndarray]) -> np.ndarray:
        if not inputs:
            return np.zeros((0, self.dimensions), np.float32)
        return unit(self._tower(tower)(inputs))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
