"""Short names for OpenVINO's plainest nodes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vidtext.models.runtime import load_openvino

openvino = load_openvino()
ops = openvino.opset13

Node = Any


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
    openvino.save_model(openvino.Model(list(outputs), list(inputs)), path, compress_to_fp16=half)
