"""The layers of transformers and ResNets as OpenVINO nodes, with their weights from a checkpoint."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidtext.models.nodes import Node, constant, ops, reshape, transpose
from vidtext.models.products import Product, float_product


@dataclass(frozen=True)
class Module:
    """Builds layers from the weights under one name in a checkpoint. `module / "name"` is a part of it."""

    checkpoint: Mapping[str, np.ndarray]
    prefix: str = ""
    product: Product = float_product  # how its linear layers multiply
    epsilon: float = 1e-5  # of its normalisations

    def __truediv__(self, name: str | int) -> "Module":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> np.ndarray:
        return self.checkpoint[self.prefix + name]

    def exists(self) -> bool:
        return any(name.startswith(self.prefix) for name in self.checkpoint)

    def children(self) -> list["Module"]:
        """The parts numbered from 0, such as an encoder's layers."""
        found: list[Module] = []
        while (self / len(found)).exists():
            found.append(self / len(found))
        return found

    def linear(self, x: Node) -> Node:
        return self.affine(x, self["weight"], self.checkpoint.get(f"{self.prefix}bias"))

    def affine(self, x: Node, weight: np.ndarray, bias: np.ndarray | None) -> Node:
        product = self.product(x, weight)
        return product if bias is None else product + constant(bias)

    def layer_norm(self, x: Node) -> Node:
        standard = ops.mvn(x, np.array([-1]), normalize_variance=True, eps=self.epsilon, eps_mode="inside_sqrt")
        return standard * constant(self["weight"]) + constant(self["bias"])

    def mlp(self, x: Node, activation: Callable[[Node], Node]) -> Node:
        return (self / "fc2").linear(activation((self / "fc1").linear(x)))

    def attention(self, queries: Node, keys: Node, values: Node, *, heads: int, causal: bool = False) -> Node:
        """Multi-head attention with its four projections."""
        parts = zip("qkv", (queries, keys, values), strict=True)
        projected = [(self / f"{name}_proj").linear(x) for name, x in parts]
        return (self / "out_proj").linear(attend(*projected, heads=heads, causal=causal))

    def pre_norm_layer(self, x: Node, *, heads: int, activation: Callable[[Node], Node], causal: bool = False) -> Node:
        """An encoder layer of the CLIP family."""
        layer = self.balanced_layer()
        normed = (layer / "layer_norm1").layer_norm(x)
        x = x + (layer / "self_attn").attention(normed, normed, normed, heads=heads, causal=causal)
        return x + (layer / "mlp").mlp((layer / "layer_norm2").layer_norm(x), activation)

    def balanced_layer(self) -> "Module":
        """Both halves of a CLIP encoder layer, `balanced`."""
        layer = self.balanced("layer_norm1", [f"self_attn.{name}_proj" for name in "qkv"])
        return layer.balanced("layer_norm2", ["mlp.fc1"])

    def balanced(self, norm: str, linears: Sequence[str]) -> "Module":
        """The same function, with the size of each input's weights moved into the layer norm before them.

        A row shares one scale, so 8 bits serve it best when its columns are alike in size.
        """
        weights = {f"{name}.weight": self[f"{name}.weight"] for name in linears}
        sizes = np.linalg.norm(np.concatenate(list(weights.values())), axis=0).clip(1e-6)
        changed = {name: weight / sizes for name, weight in weights.items()}
        changed |= {name: self[name] * sizes for name in (f"{norm}.weight", f"{norm}.bias")}
        overlay = {self.prefix + name: values for name, values in changed.items()}
        return replace(self, checkpoint=ChainMap(overlay, self.checkpoint))  # type: ignore[arg-type]

    def patch_embedding(self, images: Node) -> Node:
        """From pictures (batch x height x width x 3) to a token for each patch. It stays in full precision."""
        weight = self["weight"]
        side, (_, height, width, _) = weight.shape[-1], images.get_output_partial_shape(0)
        rows, columns = height.get_length() // side, width.get_length() // side
        patches = transpose(reshape(images, 0, rows, side, columns, side * 3), 0, 1, 3, 2, 4)
        flat = weight.transpose(0, 2, 3, 1).reshape(len(weight), -1)
        bias = self.checkpoint.get(f"{self.prefix}bias")
        return replace(self, product=float_product).affine(reshape(patches, 0, rows * columns, -1), flat, bias)

    def convolution(self, x: Node, norm: "Module", *, stride: int = 1, dilation: int = 1) -> Node:
        """Padded to keep the size, with the batch normalisation `norm` folded in."""
        weight, gain = self["weight"], norm["weight"] / np.sqrt(norm["running_var"] + self.epsilon)
        padding = [weight.shape[-1] // 2 * dilation] * 2
        kernel = constant(weight * gain[:, None, None, None])
        shift = constant((norm["bias"] - norm["running_mean"] * gain)[None, :, None, None])
        return ops.convolution(x, kernel, [stride] * 2, padding, padding, [dilation] * 2) + shift


def attend(queries: Node, keys: Node, values: Node, *, heads: int, causal: bool = False) -> Node:
    """Scaled dot-product attention over projected tokens (batch x tokens x width)."""
    width = queries.get_output_partial_shape(0)[2].get_length()
    split = [transpose(reshape(x, 0, 0, heads, width // heads), 0, 2, 1, 3) for x in (queries, keys, values)]
    mixed = ops.scaled_dot_product_attention(*split, causal=causal)
    return reshape(transpose(mixed, 0, 2, 1, 3), 0, 0, width)
