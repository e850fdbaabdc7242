"""X-CLIP: short stretches of video and texts as vectors in one space."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vidtext.models.cache import prepared
from vidtext.models.encoder import Tower, TowerEncoder
from vidtext.models.hub import Repository
from vidtext.models.runtime import Network
from vidtext.models.xclip import model

PARTS = ("video", "text")


def is_in(folder: Path) -> bool:
    """Whether a folder of a hub model's files has this one's weights, by their size."""
    weights = folder / model.VIDEO.filename
    return weights.is_file() and weights.stat().st_size == model.VIDEO.stop


def prepare(part: str, copy: Path | None = None) -> Path:
    """The folder of one of the PARTS. Each is fetched when it is first needed."""

    def build(repository: Repository, folder: Path) -> None:
        from vidtext.models.xclip import graphs

        if part == "text":
            (folder / "tokenizer.json").write_bytes(repository.part(model.TOKENIZER).read())
        (graphs.build_video_tower if part == "video" else graphs.build_text_tower)(repository, folder)

    return prepared(model.PINNED, f"{part}-1", build, copy=copy)


class VideoEncoder(TowerEncoder):
    name, dimensions, text_checksum = model.NAME, model.DIMENSIONS, model.TEXT.sha256
    frames, side_pixels = model.FRAMES, model.IMAGE_PIXELS
    prepare = staticmethod(prepare)

    def embed_windows(self, windows: Sequence[np.ndarray]) -> np.ndarray:
        """Each is RGB bytes, `frames` x `side_pixels` x `side_pixels` x 3."""
        return self._embed("video", windows)

    def _load(self, name: str) -> Tower:
        folder = self._folder(name)
        # Two threads share a window, which halves a clip's wait and the streams' memory. The answer stays the same.
        streams = max(1, self._threads // 2) if name == "video" else self._threads
        network = Network(folder / "model.xml", threads=min(self._threads, 2 * streams), streams=streams, int8=True)
        if name == "video":
            return lambda windows: np.concatenate([one for (one,) in network.run_many(zip(windows))])
        codes, scales, positions = (
            np.load(folder / f"{one}.npy") for one in ("token-codes", "token-scales", "positions")
        )

        def embed(texts: Sequence[np.ndarray]) -> np.ndarray:
            embedded = ([(codes[tokens] * scales[tokens] + positions[: len(tokens)])[None]] for tokens in texts)
            return np.concatenate([vector for (vector,) in network.run_many(embedded)])

        return embed

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer((self._folder("text") / "tokenizer.json").read_bytes())
        tokenizer.enable_truncation(model.TEXT_TOKENS)
        return tokenizer

    def _tokens(self, text: str) -> np.ndarray:
        return np.array(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)
