"""Keeps what is slow to compute, under a key that changes with everything that made it."""

import ast
import pickle
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import grimp
import numpy as np
import xxhash

from vidtext.core.files import atomically, cache_folder
from vidtext.models.siglip import Encoder
from vidtext.models.vector_cache import cached_vectors
from vidtext.models.xclip import VideoEncoder

Result = TypeVar("Result")

_LIBRARIES = ("av", "numpy", "opencv-python-headless", "openvino", "pillow")


def cached(compute: Callable[[], Result], *keys: bytes) -> Result:
    file = cache_folder("fitting", f"{xxhash.xxh3_128_hexdigest(b''.join(keys))}.pickle")
    if not file.exists():
        result = compute()
        with atomically(file) as scratch:
            scratch.write_bytes(pickle.dumps(result))
    return pickle.loads(file.read_bytes())


@cache
def code_key(*modules: str) -> bytes:
    """Of these modules, all of the project's that they import, and the libraries that compute for them."""
    names = sorted({*modules}.union(*map(_import_graph().find_upstream_modules, modules)))
    sources = (_without_prose(Path(find_spec(name).origin).read_text(encoding="utf-8")) for name in names)
    return xxhash.xxh3_128_digest("".join([*sources, *map(version, _LIBRARIES)]).encode())


@cache
def _import_graph() -> grimp.ImportGraph:
    packages = "vidtext", "vidtext_detectors", "scripts"
    return grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)


def _without_prose(source: str) -> str:
    """Rewording a comment or a docstring should not cost a refit."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return ast.unparse(tree)


class _CachedByPixels:
    """After a change to the reading of video, only the pictures that have changed are encoded again."""

    def _embed(self, tower: str, inputs: list[np.ndarray]) -> np.ndarray:
        keys = [xxhash.xxh3_128_hexdigest(one.tobytes()) for one in inputs]
        by_key, embed = dict(zip(keys, inputs, strict=True)), super()._embed
        made_by = (self._folder(tower) / "checksums.json").read_bytes() + version("openvino").encode()
        name = f"{tower}-{xxhash.xxh3_64_hexdigest(made_by)}"
        vectors = cached_vectors(name, keys, lambda new: embed(tower, [by_key[key] for key in new]), batch_size=8)
        return vectors.astype(np.float32)


class CachingEncoder(_CachedByPixels, Encoder):
    pass


class CachingVideoEncoder(_CachedByPixels, VideoEncoder):
    pass
