"""Compiles a saved graph for this CPU, and keeps the result, which halves the next start."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from vidtext.core.files import atomically

_WITHOUT_WEIGHTS = {"CACHE_MODE": "OPTIMIZE_SIZE"}
_DIGEST_BYTES = 16


def compile_graph(core: Any, path: Path, config: dict[str, Any], *, threads: int, streams: int) -> Any:
    """OpenVINO's own cache would run a damaged file, so this one has a digest of its bytes and of what they are for."""
    kept, weights = path.with_suffix(".compiled"), path.with_suffix(".bin")
    machine = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    build = core.get_versions("CPU")["CPU"].build_number
    purpose = repr((build, machine, os.environ.get("ONEDNN_MAX_CPU_ISA"), config, threads // streams)).encode()
    config = config | _WITHOUT_WEIGHTS | {"INFERENCE_NUM_THREADS": threads, "NUM_STREAMS": streams}
    with suppress(OSError, RuntimeError):
        digest, graph = (data := kept.read_bytes())[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if digest == xxhash.xxh3_128_digest(purpose + graph):
            return core.import_model(io.BytesIO(graph), "CPU", config | {"WEIGHTS_PATH": str(weights)})
    compiled = core.compile_model(path, "CPU", config)
    with suppress(OSError, RuntimeError), atomically(kept) as scratch:  # the cache may be read-only
        compiled.export_model(stream := io.BytesIO())
        scratch.write_bytes(xxhash.xxh3_128_digest(purpose + stream.getvalue()) + stream.getvalue())
    return compiled
