"""Runs a tower on the CPU, through OpenVINO."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vidtext.encoder import model
from vidtext.errors import ModelError
from vidtext.runtime import compile_model, prepared

# OpenVINO's bindings deadlock if two threads make their first conversion to or from NumPy at once.
_CONVERTING = threading.Lock()


def exported(copy: Path | None = None) -> Path:
    """The folder of the exported towers, made on first use."""

    def export(source: Path, folder: Path) -> None:
        from vidtext.encoder import towers

        towers.export(source, folder)

    return prepared(model.PINNED, "int8", export, copy=copy)


class CpuTower:
    """Each core takes whole inputs. That beats sharing one, and the answer is the same on any number of cores."""

    def __init__(self, name: str, threads: int) -> None:
        # Activations are quantised as they come, in groups. Fixed scales are a fifth faster, but SigLIP's few
        # huge activations then cost it a cosine of 0.94 to the full model, against 0.999.
        load = partial(compile_model, exported() / f"{name}.xml", threads=threads, precision="f32", NUM_STREAMS=threads)
        try:
            self._compiled = load(DYNAMIC_QUANTIZATION_GROUP_SIZE="128")
        except ModelError:  # oneDNN has no such kernel without VNNI instructions
            self._compiled = load(DYNAMIC_QUANTIZATION_GROUP_SIZE="0")
        self._pool = ThreadPoolExecutor(threads)
        self._idle_requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(threads):
            self._idle_requests.put(self._compiled.create_infer_request())

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        return np.array(list(self._pool.map(self._infer, inputs)))

    def _infer(self, one: np.ndarray) -> np.ndarray:
        request = self._idle_requests.get()
        try:
            with _CONVERTING:
                request.start_async(one[None])
            request.wait()
            with _CONVERTING:
                return request.get_output_tensor().data[0].copy()
        finally:
            self._idle_requests.put(request)
