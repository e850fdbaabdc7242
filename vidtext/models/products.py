"""The ways in which a linear layer multiplies tokens (batch x tokens x width) by its weights."""

from collections.abc import Callable
from functools import lru_cache, reduce

import numpy as np

from vidtext.core.quantization import quantize_rows
from vidtext.models.nodes import Node, constant, openvino, ops, parameter, reshape, transpose
from vidtext.models.runtime import int8_properties

Product = Callable[[Node, np.ndarray], Node]

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits, which larger weights would often overflow.
MAX_INTEGER_WEIGHT = 90
_SIGNS = np.where(np.random.RandomState(0).rand(32, 1) < 0.5, -1, 1)  # so that a flat block does not become a spike
ROTATION = (_SIGNS * reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / np.sqrt(32)).astype(np.float32)


def float_product(x: Node, weight: np.ndarray) -> Node:
    return ops.matmul(x, constant(weight), transpose_a=False, transpose_b=True)


def compressed_product(x: Node, weight: np.ndarray) -> Node:
    """8-bit weights. OpenVINO quantises the activations as they come, where the CPU has VNNI or is an Arm."""
    codes, scales = quantize_rows(weight)
    return ops.matmul(x, _restored(codes, scales), transpose_a=False, transpose_b=True)


def integer_product(x: Node, weight: np.ndarray) -> Node:
    """8 bits on both sides, on any x86 CPU. The shape must be fixed.

    A few channels are huge, and would leave the rest no steps. A Hadamard rotation of each block of channels spreads
    them out, and the same rotation of the weights keeps the product.
    """
    blocks = weight.reshape(len(weight), -1, len(ROTATION))
    codes, scales = quantize_rows((blocks @ ROTATION).reshape(weight.shape), MAX_INTEGER_WEIGHT)
    tokens, sizes = _rotated_bytes(x)
    # OpenVINO's kernel for a convolution of 1 x 1 is twice as fast on AVX2 as its kernel for a matrix.
    kernel, scales = _restored(codes[..., None, None], scales[..., None, None] / 127), scales[:, 0] / 127
    product = ops.convolution(tokens, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    product = product + constant((-128 * codes.sum(axis=1) * scales)[None, :, None, None])
    return reshape(transpose(product, 0, 2, 3, 1), *list(x.get_output_shape(0))[:-1], -1) * sizes


def fastest_product() -> Product:
    """For a tower of fixed shape. The compressed one takes less memory, but without VNNI it multiplies floats."""
    core = openvino.Core()
    if core.get_property("CPU", "DEVICE_ARCHITECTURE") != "intel64":
        return compressed_product
    # OpenVINO does not say whether it will quantise activations. If it does, a small one beside a huge one is lost.
    x, weight = parameter([1, 8, 256]), np.tile([0.0, 1.0], (256, 128))
    trial = core.compile_model(openvino.Model([compressed_product(x, weight)], [x]), "CPU", int8_properties(core))
    is_lost = not trial([np.tile([1000, 1], (1, 8, 128)).astype(np.float32)])[0].any()
    return compressed_product if is_lost else integer_product


def _restored(codes: np.ndarray, scales: np.ndarray) -> Node:
    return ops.convert(ops.constant(codes), np.float32) * constant(scales)


@lru_cache(1)  # queries, keys and values share theirs
def _rotated_bytes(x: Node) -> tuple[Node, Node]:
    """The tokens as one row of an image, with 128 for zero and 255 for each token's size; and those sizes."""
    shape, last = list(x.get_output_shape(0)), np.array([-1])
    rotated = reshape(float_product(reshape(x, 1, -1, len(ROTATION)), ROTATION.T), *shape)
    sizes = ops.maximum(ops.reduce_max(rotated, last, True), ops.negative(ops.reduce_min(rotated, last, True)))
    sizes = sizes + constant(1e-12)
    codes = ops.fake_quantize(rotated * (constant(1) / sizes), *map(constant, (-128 / 127, 1, 0, 255)), levels=256)
    return transpose(reshape(codes, 1, 1, -1, shape[-1]), 0, 3, 1, 2), sizes
