"""Reads tensors from a safetensors file of which only a part may be on this computer."""

import json
import math
from collections.abc import Iterator, Mapping

import numpy as np

from vidtext.core.errors import ModelError
from vidtext.models.hub import Slice

_LENGTH_BYTES = 8  # the file opens with its header's length
_MAX_HEADER_BYTES = 100_000_000  # the format's own limit
_STORED_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Checkpoint(Mapping[str, np.ndarray]):
    """Each tensor is read when asked for, as float32, so that a model never has to fit in memory twice.

    `head` is the file's start, up to the end of its header at least. `body` is the part from the byte `body_start`.
    """

    def __init__(self, head: Slice, body: Slice, body_start: int = 0) -> None:
        length = int.from_bytes(head._replace(size=_LENGTH_BYTES).read(), "little")
        try:
            text = Slice(head.path, head.offset + _LENGTH_BYTES, length if length < _MAX_HEADER_BYTES else 0).read()
            self._entries = {name: entry for name, entry in json.loads(text).items() if name != "__metadata__"}
        except ValueError as error:
            raise ModelError(f"{head.path}: not a safetensors file") from error
        self._path = body.path
        self._origin = body.offset - body_start + _LENGTH_BYTES + length

    def __getitem__(self, name: str) -> np.ndarray:
        shape = self._entries[name]["shape"]
        return self._read(name, 0, math.prod(shape)).reshape(shape)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def blocks(self, name: str, rows_at_once: int = 8192) -> Iterator[np.ndarray]:
        """A large matrix, a few rows at a time."""
        rows, columns = self._entries[name]["shape"]
        for row in range(0, rows, rows_at_once):
            yield self._read(name, row * columns, min(rows_at_once, rows - row) * columns).reshape(-1, columns)

    def _read(self, name: str, first: int, count: int) -> np.ndarray:
        entry = self._entries[name]
        stored = np.dtype(_STORED_TYPES[entry["dtype"]])
        offset = self._origin + entry["data_offsets"][0] + first * stored.itemsize
        values = np.fromfile(self._path, stored, count, offset=offset)
        if len(values) < count:
            raise ModelError(f"{self._path}: the file ends early; download it again")
        if entry["dtype"] == "BF16":  # the upper half of a float32
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False)
