"""Builds X-CLIP's two towers as OpenVINO graphs with 8-bit weights."""

from pathlib import Path

import numpy as np

from vidtext.core.quantization import quantize_rows
from vidtext.models.checkpoint import Checkpoint
from vidtext.models.hub import Repository, Span
from vidtext.models.layers import Module
from vidtext.models.nodes import Node, constant, ops, parameter, pixels, reshape, save, save_array
from vidtext.models.products import Product, compressed_product, fastest_product, float_product
from vidtext.models.xclip import model


def build_video_tower(repository: Repository, folder: Path) -> None:
    """From one window's RGB bytes to its embedding."""
    root = _module(repository, model.VIDEO, fastest_product())
    tower, frames = root / "vision_model", parameter([model.FRAMES, *[model.IMAGE_PIXELS] * 2, 3], np.uint8)
    standard = pixels(frames, model.PIXEL_MEAN, model.PIXEL_DEVIATION)
    patches = (tower / "embeddings.patch_embedding").patch_embedding(standard)
    summary = constant(np.tile(tower["embeddings.class_embedding"], (model.FRAMES, 1, 1)))
    tokens = ops.concat([summary, patches], 1) + constant(tower["embeddings.position_embedding.weight"])
    tokens = (tower / "pre_layernorm").layer_norm(tokens)
    *layers, last = (tower / "encoder.layers").children()
    for layer in layers:
        tokens = _cross_frame_layer(layer, tokens, tokens.get_output_shape(0)[1])
    summaries = reshape(_cross_frame_layer(last, tokens, 1), 1, model.FRAMES, -1)
    each = (root / "visual_projection").linear((tower / "post_layernorm").layer_norm(summaries))
    mixer = _module(repository, model.MIXER, float_product) / "mit"
    mixed = (mixer / "encoder.layers.0").pre_norm_layer(
        each + constant(mixer["position_embedding"]), heads=model.TEXT_HEADS, activation=_quick_gelu
    )
    save(folder / "model.xml", [frames], [ops.reduce_mean(mixed + each, np.array(1))])


def build_text_tower(repository: Repository, folder: Path) -> None:
    """From one text's embedded tokens, with their positions added and no padding, to its embedding."""
    root = _module(repository, model.TEXT, compressed_product)
    tower = root / "text_model"
    codes, scales = quantize_rows(tower["embeddings.token_embedding.weight"])
    for name, values in (("codes", codes), ("scales", scales)):
        save_array(folder / f"token-{name}.npy", values)
    save_array(folder / "positions.npy", tower["embeddings.position_embedding.weight"])
    tokens = embedded = parameter([1, -1, model.DIMENSIONS])
    for layer in (tower / "encoder.layers").children():
        tokens = layer.pre_norm_layer(tokens, heads=model.TEXT_HEADS, activation=_quick_gelu, causal=True)
    pooled = (tower / "final_layer_norm").layer_norm(ops.gather(tokens, np.array(-1), np.array(1)))
    save(folder / "model.xml", [embedded], [(root / "text_projection").linear(pooled)])


def _module(repository: Repository, span: Span, product: Product) -> Module:
    return Module(Checkpoint(repository.part(model.HEADER), repository.part(span), span.start), product=product)


def _cross_frame_layer(layer: Module, tokens: Node, kept: int) -> Node:
    """The frames' first tokens attend to each other, and each frame reads the result. Only `kept` tokens go on."""
    layer = layer.balanced_layer()
    message = (layer / "message_fc").linear(reshape(_first(tokens, 1), 1, model.FRAMES, -1))
    normed = (layer / "message_ln").layer_norm(message)
    message = message + (layer / "message_attn").attention(normed, normed, normed, heads=model.VIDEO_HEADS)
    normed = (layer / "layer_norm1").layer_norm(ops.concat([tokens, reshape(message, model.FRAMES, 1, -1)], 1))
    attended = (layer / "self_attn").attention(_first(normed, kept), normed, normed, heads=model.VIDEO_HEADS)
    tokens = _first(tokens, kept) + attended
    return tokens + (layer / "mlp").mlp((layer / "layer_norm2").layer_norm(tokens), _quick_gelu)


def _first(tokens: Node, count: int) -> Node:
    return ops.slice(tokens, *(np.array([number]) for number in (0, count, 1, 1)))


def _quick_gelu(x: Node) -> Node:
    return ops.swish(x, ops.constant(np.float32(1.702)))
