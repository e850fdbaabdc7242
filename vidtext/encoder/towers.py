"""SigLIP's two towers as torch modules, and their export. Importing this takes seconds."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

import torch
import transformers

from vidtext.encoder import model
from vidtext.errors import ModelError
from vidtext.runtime import convert, load_openvino


class ImageTower(torch.nn.Module):
    """From RGB bytes (batch x height x width x 3) to embeddings."""

    def __init__(self, source: Path) -> None:
        super().__init__()
        self.tower = _load(transformers.SiglipVisionModel, source)

    def forward(self, images: Any) -> Any:
        pixels = images.permute(0, 3, 1, 2).to(self.tower.dtype) / 127.5 - 1
        return self.tower(pixel_values=pixels).pooler_output


class TextTower(torch.nn.Module):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.tower = _load(transformers.SiglipTextModel, source)

    def forward(self, tokens: Any) -> Any:
        return self.tower(input_ids=tokens).pooler_output


def _load(kind: Any, source: Path) -> Any:
    transformers.logging.set_verbosity_error()  # it lists the other tower's weights as unused
    transformers.logging.disable_progress_bar()
    return kind.from_pretrained(source).eval()


def export(source: Path, folder: Path) -> None:
    """Write both towers with 8-bit weights, and the tokenizer."""
    _check(source)
    openvino = load_openvino()
    import nncf

    nncf.disable_logging()
    image = torch.zeros(1, model.IMAGE_PIXELS, model.IMAGE_PIXELS, 3, dtype=torch.uint8)
    text = torch.zeros(1, model.TEXT_TOKENS, dtype=torch.int64)
    for name, tower, example in (("image", ImageTower, image), ("text", TextTower, text)):
        converted = convert(tower(source), example, list(example.shape))
        compressed = nncf.compress_weights(converted, mode=nncf.CompressWeightsMode.INT8_SYM)
        openvino.save_model(compressed, folder / f"{name}.xml")
    shutil.copyfile(source / "tokenizer.model", folder / "tokenizer.model")


def _check(source: Path) -> None:
    for name in ("config.json", "model.safetensors", "tokenizer.model"):
        if not (source / name).is_file():
            raise ModelError(f"{source}: no {name}; it must hold the files of {model.NAME}")
    with (source / "model.safetensors").open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != model.WEIGHTS_SHA256:
            raise ModelError(f"{source}: model.safetensors is damaged or is not {model.NAME}; download it again")
