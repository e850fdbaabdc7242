"""Runs a tower through torch and transformers, in large batches. Importing this takes seconds."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from vidtext.core.errors import require
from vidtext.models.hub import Repository, load_hub
from vidtext.models.siglip import model

load_hub()
torch, transformers = require("torch", extra="gpu"), require("transformers", extra="gpu")

MAX_BATCH = 256


def load_tower(name: str, device: str) -> "TorchTower":
    """The "image" tower, which takes RGB bytes (height x width x 3), or the "text" tower, which takes tokens."""
    transformers.logging.set_verbosity_error()  # it lists the other tower's weights as unused
    transformers.logging.disable_progress_bar()
    kind = transformers.SiglipVisionModel if name == "image" else transformers.SiglipTextModel
    dtype = torch.float16 if device.startswith("cuda") else torch.float32
    tower = kind.from_pretrained(Repository(model.PINNED).snapshot()).eval().to(device, dtype)
    if name == "text":
        return TorchTower(lambda tokens: tower(input_ids=tokens).pooler_output, device)

    def embedding_and_patches(images: Any) -> Any:
        found = tower(images.permute(0, 3, 1, 2).to(dtype) / 127.5 - 1, output_hidden_states=True)
        return torch.cat([found.pooler_output[:, None], found.hidden_states[model.PATCH_LAYER]], dim=1)

    return TorchTower(embedding_and_patches, device)


class TorchTower:
    """Inputs that arrive from other threads while a batch runs go together in the next, so batches span clips."""

    def __init__(self, tower: Callable[[Any], Any], device: str) -> None:
        self._tower, self._device = tower, device
        self._waiting: queue.SimpleQueue[tuple[np.ndarray, Future[np.ndarray]]] = queue.SimpleQueue()
        self._running = threading.Lock()

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        results: list[Future[np.ndarray]] = [Future() for _ in inputs]
        for job in zip(inputs, results, strict=True):
            self._waiting.put(job)
        with self._running:
            while not all(result.done() for result in results):
                self._run_batch()
        return np.array([result.result() for result in results])

    def _run_batch(self) -> None:
        inputs, results = zip(*(self._waiting.get() for _ in range(min(self._waiting.qsize(), MAX_BATCH))), strict=True)
        try:
            with torch.inference_mode():
                vectors = self._tower(torch.from_numpy(np.stack(inputs)).to(self._device)).float().cpu().numpy()
        except Exception as error:  # every thread with a part in this batch must hear of it
            for result in results:
                result.set_exception(error)
        else:
            for result, vector in zip(results, vectors, strict=True):
                result.set_result(vector)
