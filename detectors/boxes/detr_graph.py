"""Builds DETR's OpenVINO graph from a checkpoint as transformers saves it."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vidtext import ModelError
from vidtext.detection.toolkit import Checkpoint, Repository
from vidtext.models.layers import Module
from vidtext.models.nodes import Node, constant, ops, parameter, pixels, reshape, save, transpose

# transformers has saved the same weights under several names. These rewrite them all to one set.
RENAMINGS = (
    (r"^model\.backbone\.(conv_encoder\.)?model\.", "resnet."),
    (r"\.o_proj\.", ".out_proj."),
    (r"\.mlp\.fc", ".fc"),
    (r"embedder\.embedder\.convolution", "conv1"),
    (r"embedder\.embedder\.normalization", "bn1"),
    (r"encoder\.stages\.(\d)\.layers", lambda match: f"layer{int(match[1]) + 1}"),
    (r"layer\.(\d)\.convolution", lambda match: f"conv{int(match[1]) + 1}"),
    (r"layer\.(\d)\.normalization", lambda match: f"bn{int(match[1]) + 1}"),
    (r"shortcut\.convolution", "downsample.0"),
    (r"shortcut\.normalization", "downsample.1"),
)


def build(repository: Repository, folder: Path) -> None:
    """From one picture's RGB bytes, of any size, to each query's class logits and box."""
    try:
        config, processor = (
            json.loads(repository.small_file(name).read_bytes()) for name in ("config.json", "preprocessor_config.json")
        )
        design = [config.get(key) for key in ("model_type", "position_embedding_type", "activation_function")]
        if design != ["detr", "sine", "relu"]:
            raise ValueError(f"its type, positions and activation are {design}")
        weights = repository.whole_file("model.safetensors")
        detr = Module(_renamed(Checkpoint(weights, weights)))
        image = parameter([1, -1, -1, 3], np.uint8)
        standard = pixels(image, *(255 * np.array(processor[key]) for key in ("image_mean", "image_std")))
        features = _resnet(detr / "resnet", transpose(standard, 0, 3, 1, 2), dilated=config.get("dilation", False))
        queries = _transformer(detr / "model", features, config)
        outputs = [(detr / "class_labels_classifier").linear(queries), _boxes(detr / "bbox_predictor", queries)]
        labels = [config["id2label"][str(number)] for number in range(len(config["id2label"]))]
    except (KeyError, ValueError) as error:
        raise ModelError(f"{repository.model}: not a DETR for boxes with a ResNet backbone ({error})") from error
    save(folder / "model.xml", [image], outputs, half=True)
    (folder / "labels.json").write_text(json.dumps(labels), encoding="utf-8")


def _renamed(checkpoint: Checkpoint) -> Mapping[str, np.ndarray]:
    renamed = {}
    for name in (name for name in checkpoint if not name.endswith("num_batches_tracked")):
        new_name = name
        for pattern, replacement in RENAMINGS:
            new_name = re.sub(pattern, replacement, new_name)
        renamed[new_name] = checkpoint[name]
    return renamed


def _resnet(resnet: Module, x: Node, *, dilated: bool) -> Node:
    """`dilated` keeps the last stage at the size of the one before, as the DC5 models do."""
    x = ops.relu((resnet / "conv1").convolution(x, resnet / "bn1", stride=2))
    x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    for stage in (1, 2, 3, 4):
        dilates = dilated and stage == 4
        for number, block in enumerate((resnet / f"layer{stage}").children()):
            stride = 2 if number == 0 and stage > 1 and not dilates else 1
            x = _residual_block(block, x, stride, 2 if dilates and number else 1)
    return x


def _residual_block(block: Module, x: Node, stride: int, dilation: int) -> Node:
    is_bottleneck = (block / "conv3").exists()
    steps = [(1, 1), (stride, dilation), (1, 1)] if is_bottleneck else [(stride, dilation), (1, dilation)]
    y = x
    for number, (step, spread) in enumerate(steps, start=1):
        y = y if number == 1 else ops.relu(y)
        y = (block / f"conv{number}").convolution(y, block / f"bn{number}", stride=step, dilation=spread)
    if (block / "downsample").exists():
        x = (block / "downsample.0").convolution(x, block / "downsample.1", stride=stride)
    return ops.relu(ops.add(x, y))


def _transformer(model: Module, features: Node, config: dict[str, Any]) -> Node:
    projection = model / "input_projection"
    grid = projection.affine(transpose(features, 0, 2, 3, 1), projection["weight"][:, :, 0, 0], projection["bias"])
    width = config["d_model"]
    memory, positions = reshape(grid, 1, -1, width), reshape(_sine_positions(grid, width), 1, -1, width)

    def attended(layer: Module, name: str, x: Node, queries: Node, keys: Node, values: Node, heads: int) -> Node:
        mixed = (layer / name).attention(queries, keys, values, heads=heads)
        return (layer / f"{name}_layer_norm").layer_norm(x + mixed)

    heads = config["encoder_attention_heads"]
    for layer in (model / "encoder.layers").children():
        placed = memory + positions
        memory = attended(layer, "self_attn", memory, placed, placed, memory, heads)
        memory = (layer / "final_layer_norm").layer_norm(memory + layer.mlp(memory, ops.relu))

    heads, slots = config["decoder_attention_heads"], model["query_position_embeddings.weight"][None]
    x, query_positions, keys = constant(np.zeros_like(slots)), constant(slots), memory + positions
    for layer in (model / "decoder.layers").children():
        placed = x + query_positions
        x = attended(layer, "self_attn", x, placed, placed, x, heads)
        x = attended(layer, "encoder_attn", x, x + query_positions, keys, memory, heads)
        x = (layer / "final_layer_norm").layer_norm(x + layer.mlp(x, ops.relu))
    return (model / "decoder.layernorm").layer_norm(x)


def _sine_positions(grid: Node, width: int) -> Node:
    """For each cell of a grid (1 x rows x columns x width): sines and cosines of its row, then of its column."""
    channels = np.arange(width // 2)
    frequencies, phases = 2 * np.pi / 10_000 ** (channels // 2 * 4 / width), channels % 2 * np.pi / 2
    ones = ops.broadcast(constant(1), ops.shape_of(ops.gather(grid, np.array([0]), np.array(3))))
    shares = [ops.cum_sum(ones, np.array(axis)) / ops.reduce_sum(ones, np.array([axis]), True) for axis in (1, 2)]
    return ops.concat([ops.sin(share * constant(frequencies) + constant(phases)) for share in shares], 3)


def _boxes(predictor: Module, x: Node) -> Node:
    *hidden, last = (predictor / "layers").children()
    for layer in hidden:
        x = ops.relu(layer.linear(x))
    return ops.sigmoid(last.linear(x))
