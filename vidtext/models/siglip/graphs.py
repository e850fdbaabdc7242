"""Builds SigLIP's two towers as OpenVINO graphs with 8-bit weights."""

from pathlib import Path

import numpy as np

from vidtext.core.quantization import quantize_rows
from vidtext.models.checkpoint import Checkpoint
from vidtext.models.hub import Repository, Span
from vidtext.models.layers import Module, attend
from vidtext.models.nodes import Node, constant, ops, parameter, pixels, save, save_array
from vidtext.models.products import compressed_product, fastest_product
from vidtext.models.siglip import model


def build_image_tower(repository: Repository, folder: Path) -> None:
    """From one picture's RGB bytes to its embedding, and its patches' tokens at one of the middle layers."""
    tower = Module(_checkpoint(repository, model.IMAGE), product=fastest_product(), epsilon=1e-6) / "vision_model"
    image = parameter([1, model.IMAGE_PIXELS, model.IMAGE_PIXELS, 3], np.uint8)
    tokens = (tower / "embeddings.patch_embedding").patch_embedding(pixels(image, 127.5, 127.5))
    layers = _encode(tower, tokens)
    pooled = _attention_pool(tower / "head", (tower / "post_layernorm").layer_norm(layers[-1]))
    save(folder / "model.xml", [image], [_last_token(pooled), layers[model.PATCH_LAYER]])


def build_text_tower(repository: Repository, folder: Path) -> None:
    """From one text's embedded tokens to its embedding.

    The table of tokens is most of the weights, and a text needs a few rows. So it stays outside the graph, on disk.
    """
    checkpoint = _checkpoint(repository, model.TEXT)
    tower = Module(checkpoint, product=compressed_product, epsilon=1e-6) / "text_model"
    blocks = map(quantize_rows, checkpoint.blocks("text_model.embeddings.token_embedding.weight"))
    codes, scales = map(np.concatenate, zip(*blocks, strict=True))
    save_array(folder / "token-codes.npy", codes)
    save_array(folder / "token-scales.npy", scales)
    del codes
    tokens = parameter([1, model.TEXT_TOKENS, model.DIMENSIONS])
    pooled = (tower / "final_layer_norm").layer_norm(_last_token(_encode(tower, tokens)[-1]))
    save(folder / "model.xml", [tokens], [(tower / "head").linear(pooled)])


def _checkpoint(repository: Repository, span: Span) -> Checkpoint:
    return Checkpoint(repository.part(model.HEADER), repository.part(span), span.start)


def _encode(tower: Module, tokens: Node) -> list[Node]:
    """The tokens before the first layer, and after each."""
    layers = [tokens + constant(tower["embeddings.position_embedding.weight"])]
    for layer in (tower / "encoder.layers").children():
        layers.append(layer.pre_norm_layer(layers[-1], heads=model.HEADS, activation=_gelu))
    return layers


def _attention_pool(head: Module, tokens: Node) -> Node:
    """One learnt query attends to all the patches."""
    weights, biases = (np.split(head[f"attention.in_proj_{name}"], 3) for name in ("weight", "bias"))
    query = constant(head["probe"] @ weights[0].T + biases[0])
    keys, values = (head.affine(tokens, weights[part], biases[part]) for part in (1, 2))
    pooled = (head / "attention.out_proj").linear(attend(query, keys, values, heads=model.HEADS))
    return pooled + (head / "mlp").mlp((head / "layernorm").layer_norm(pooled), _gelu)


def _last_token(tokens: Node) -> Node:
    return ops.gather(tokens, np.array(-1), np.array(1))


def _gelu(x: Node) -> Node:
    return ops.gelu(x, "tanh")
