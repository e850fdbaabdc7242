"""Short names for OpenVINO's plainest nodes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vidtext.core.errors import ModelError
from vidtext.models.runtime import load_openvino

openvino = load_openvino()
ops = openvino.opset13

Node = Any

_PROBE_BYTES = 1 << 20


def constant(values: Any) -> Node:
    return ops.constant(np.ascontiguousarray(values, np.float32))


def parameter(shape: Sequence[int], dtype: type = np.float32) -> Node:
    """An input. -1 is any size."""
    return ops.parameter(list(shape), dtype)


def reshape(x: Node, *shape: int) -> Node:
    """0 keeps a dimension, and -1 takes what is left."""
    return ops.reshape(x, np.array(shape), special_zero=True)


def transpose(x: Node, *order: int) -> Node:
    return ops.transpose(x, np.array(order))


def pixels(images: Node, mean: Any, deviation: Any) -> Node:
    """From RGB bytes (batch x height x width x 3) to standardised floats in the same layout."""
    return (ops.convert(images, np.float32) - constant(mean)) * constant(1 / np.asarray(deviation))


def save(path: Path, inputs: Sequence[Node], outputs: Sequence[Node], *, half: bool = False) -> None:
    """`half` stores floats in 16 bits."""
    model = openvino.Model(list(outputs), list(inputs))
    try:
        openvino.save_model(model, path, compress_to_fp16=half)
    except RuntimeError as error:
        # OpenVINO says only "iostream error", and removes its files. Writing as much again brings out the cause.
        size = sum(node.get_byte_size() for node in model.get_ops() if node.get_type_name() == "Constant")
        with path.open("wb") as file:
            for _ in range(size // _PROBE_BYTES + 4):
                file.write(os.urandom(_PROBE_BYTES))  # a disk that compresses would have room for zeros
        raise ModelError(f"OpenVINO cannot save a model in {path.parent.parent}: {error}") from error


def save_array(path: Path, values: np.ndarray) -> None:
    """As `np.save`, which on a full disk names no cause, or leaves a short file and says nothing."""
    values = np.ascontiguousarray(values)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(values))
        file.write(values.data)
