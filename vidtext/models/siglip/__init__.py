"""SigLIP: pictures and texts as vectors in one space."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from vidtext.core.evidence import Embedding
from vidtext.models.encoder import Tower, TowerEncoder, unit
from vidtext.models.siglip import cpu, model

__all__ = ["Encoder", "pool", "unit"]


class Encoder(TowerEncoder):
    name, dimensions, text_checksum = model.NAME, model.DIMENSIONS, model.TEXT.sha256
    prepare = staticmethod(cpu.prepare)

    def embed_images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        return self.encode_images(images)[:, 0]

    def encode_images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """For each, a row for its embedding, and then a row for each of its patches, from the top left."""
        size = (model.IMAGE_PIXELS, model.IMAGE_PIXELS)
        squares = [np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR)) for image in images]
        return self._embed("image", squares).reshape(len(images), 1 + model.PATCHES_A_SIDE**2, self.dimensions)

    @staticmethod
    def logits(cosines: np.ndarray) -> np.ndarray:
        """The model's own log-odds that a text is a picture's caption."""
        return model.LOGIT_SCALE * cosines + model.LOGIT_BIAS

    def _load(self, name: str) -> Tower:
        if self.device == "cpu":
            return (cpu.ImageTower if name == "image" else cpu.TextTower)(self._folder(name), self._threads)
        from vidtext.models.siglip import gpu

        return gpu.load_tower(name, self.device)

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        # As bytes, since sentencepiece cannot open a non-ASCII path on Windows.
        return SentencePieceProcessor(model_proto=(cpu.prepare("tokenizer") / "tokenizer.model").read_bytes())

    def _tokens(self, text: str) -> np.ndarray:
        pieces = self._tokenizer.encode(text.lower().encode(errors="replace"))[: model.TEXT_TOKENS - 1]
        return np.pad([*pieces, self._tokenizer.eos_id()], (0, model.TEXT_TOKENS - 1 - len(pieces))).astype(np.int64)


def pool(embeddings: Sequence[Embedding]) -> np.ndarray:
    """One unit vector for all of a clip's scenes. A brief scene counts for more than its share of the time."""
    return unit(sum(embedding.vector * np.float32(embedding.weight**0.5) for embedding in embeddings))  # type: ignore[arg-type]
