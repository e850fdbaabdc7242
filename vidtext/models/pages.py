"""OpenVINO repacks a model's weights, but keeps their file mapped. On Linux, this gives those pages back."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Model = TypeVar("Model")

_MAPS = Path("/proc/self/maps")
_MADV_DONTNEED = 4  # a page of a file is read again if it is needed again
_LOADING = threading.Lock()


def load_without_pages(load: Callable[[], Model], weights: Path) -> Model:
    """Only mappings that `load` made are touched: its model keeps them, so their addresses cannot be reused."""
    if sys.platform != "linux" or not _MAPS.exists():
        return load()
    with _LOADING:
        before, model = _mappings(weights), load()
        for start, stop in _mappings(weights) - before:
            ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(stop - start), _MADV_DONTNEED)
    return model


def _mappings(file: Path) -> set[tuple[int, int]]:
    name = os.fsencode(file.resolve())
    ranges = (line.split()[0].split(b"-") for line in _MAPS.read_bytes().splitlines() if line.endswith(name))
    return {(int(start, 16), int(stop, 16)) for start, stop in ranges}
