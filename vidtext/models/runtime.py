"""Runs OpenVINO graphs on the CPU."""

import os
import queue
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from vidtext.core.errors import ModelError
from vidtext.models.compiling import compile_graph
from vidtext.models.pages import load_without_pages

# How many activations share one scale, by the CPU's architecture. Arm's int8 kernel (KleidiAI) takes only whole
# rows, which OpenVINO spells as the largest size. On x86 without VNNI, OpenVINO leaves activations unquantised.
GROUP_SIZES = {"intel64": 128, "arm64": 2**64 - 1}
ISAS_WITHOUT_VNNI = ("SSE41", "AVX", "AVX2", "AVX512_CORE")

# OpenVINO's bindings deadlock if two threads make their first conversion to or from NumPy at once.
_CONVERTING = threading.Lock()


@cache
def load_openvino() -> Any:
    """Import OpenVINO with its usage reports turned off. Do not import it before calling this."""
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    return openvino


def int8_properties(core: Any) -> dict[str, Any]:
    """Activations are quantised as they come. Fixed scales are faster, but a few huge activations spoil them."""
    group_size = GROUP_SIZES.get(core.get_property("CPU", "DEVICE_ARCHITECTURE"), 0)
    # OpenVINO asks the CPU whether it has VNNI, and so misses a cap that the user has put on its kernels.
    if os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() in ISAS_WITHOUT_VNNI:
        group_size = 0
    return {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(group_size)}


class Network:
    """A saved graph. `streams` inputs run at once and share the threads; several callers may use it together.

    With a stream for each thread, the answer is the same on any number of cores.
    """

    def __init__(self, path: Path, *, threads: int, streams: int, int8: bool = False) -> None:
        core = load_openvino().Core()
        config = {
            "PERFORMANCE_HINT": "LATENCY",
            "ENABLE_CPU_PINNING": False,  # pinned threads of several processes would all land on the first cores
        } | (int8_properties(core) if int8 else {})
        try:
            load = partial(compile_graph, core, path, config, threads=threads, streams=streams)
            compiled = load_without_pages(load, path.with_suffix(".bin"))
        except RuntimeError as error:
            raise ModelError(f"OpenVINO cannot run {path} here: {' '.join(str(error).split())}") from error
        self._pool = ThreadPoolExecutor(streams)
        self._idle_requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(streams):
            self._idle_requests.put(compiled.create_infer_request())

    def run(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The graph's outputs for one set of its inputs."""
        request = self._idle_requests.get()
        try:
            with _CONVERTING:
                request.start_async(list(inputs))
            request.wait()
            with _CONVERTING:
                return [tensor.data.copy() for tensor in request.output_tensors]
        finally:
            self._idle_requests.put(request)

    def run_many(self, jobs: Iterable[Sequence[np.ndarray]]) -> list[list[np.ndarray]]:
        return list(self._pool.map(self.run, jobs))
