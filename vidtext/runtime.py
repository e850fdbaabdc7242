"""Fetches a hub model, exports it once into the user's cache, and runs it on OpenVINO.

Detectors that wrap a torch model can use this too. Only a first use imports torch or touches the network.
"""

import hashlib
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from vidtext.errors import ModelError
from vidtext.files import atomically, cache_folder

log = logging.getLogger(__name__)


@cache
def load_openvino() -> Any:
    """Import OpenVINO with its usage reports, and NNCF's, turned off. Import neither before calling this."""
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF makes it warn of no CUDA
    import openvino

    return openvino


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def prepared(model: str, recipe: str, build: Callable[[Path, Path], None], *, copy: Path | None = None) -> Path:
    """The cache folder that `build(source_folder, new_folder)` fills from a hub model or a model folder.

    `recipe` names what `build` makes; change it when `build` changes, and the model is exported again.
    `copy` is a folder with the hub model's files, which saves the download.
    """
    name = model
    if Path(model).is_dir():
        files = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in sorted(Path(model).iterdir())]
        name = f"{Path(model).resolve().name}-{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
    folder = cache_folder("models", re.sub(r"[^\w.-]", "-", f"{name}-{recipe}"))
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():  # another process may have made it while this one waited
                source = copy or fetch(model)
                log.warning("preparing %s for this computer; this happens once", model.partition("@")[0])
                # NNCF draws its progress on stdout, which is for results.
                with (
                    atomically(folder) as scratch,
                    warnings.catch_warnings(action="ignore"),
                    redirect_stdout(sys.stderr),
                ):
                    scratch.mkdir()
                    build(source, scratch)
    return folder


def fetch(model: str) -> Path:
    """A model's folder, downloaded from the Hugging Face hub (NAME or NAME@COMMIT) unless it is a folder."""
    if Path(model).is_dir():
        return Path(model)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    try:
        return Path(
            snapshot_download(name, revision=revision or None, allow_patterns=["*.json", "*.model", "*.safetensors"])
        )
    except Exception as error:  # the hub passes on whatever its HTTP client raises
        raise ModelError(
            f"cannot fetch the model {model} ({type(error).__name__}). Run `vidtext download` once with a "
            f"network, or copy {cache_folder('models')} from a computer that has"
        ) from error


def convert(module: Any, example: Any, shape: list[int]) -> Any:
    """Trace a torch module with one input into an OpenVINO model. -1 in `shape` is any size."""
    return load_openvino().convert_model(module.eval(), example_input=example, input=[shape])


def compile_model(path: Path, *, threads: int | None = None, precision: str | None = None, **properties: Any) -> Any:
    """Load a saved OpenVINO model. `precision` is "f32", or None for the fastest that the CPU has."""
    # Pinned threads of several processes would all land on the first cores.
    config: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False, **properties}
    if threads:
        config["INFERENCE_NUM_THREADS"] = threads
    if precision:
        config["INFERENCE_PRECISION_HINT"] = precision
    try:
        return load_openvino().Core().compile_model(path, "CPU", config)
    except RuntimeError as error:
        raise ModelError(f"{path} is damaged: delete its folder and run `vidtext download`") from error
