"""Runs a tower through torch, in large batches. Importing this takes seconds."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
import torch

MAX_BATCH = 256


class TorchTower:
    """Inputs that arrive from other threads while a batch runs go together in the next, so batches span clips."""

    def __init__(self, tower: Any, device: str) -> None:
        self._device = device
        self._tower = tower.to(device, torch.float16 if device.startswith("cuda") else torch.float32)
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
