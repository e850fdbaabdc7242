"""Keeps text vectors in the user's cache: a phrase costs a third of a picture, and mining embeds thousands."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

import numpy as np
from tqdm import tqdm

from vidtext.encoder import Encoder, model
from vidtext.files import cache_folder

TEXTS_PER_COMMIT = 64


def embed_cached(encoder: Encoder, texts: Sequence[str], *, progress: bool = False) -> np.ndarray:
    path = cache_folder("texts", f"{model.WEIGHTS_SHA256[:16]}.sqlite")
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")

        def stored(text: str) -> tuple[bytes] | None:
            return cache.execute("SELECT vector FROM vectors WHERE text = ?", (text,)).fetchone()

        missing = [text for text in dict.fromkeys(texts) if not stored(text)]
        with tqdm(total=len(missing), desc="embedding", unit=" phrases", disable=None if progress else True) as bar:
            for start in range(0, len(missing), TEXTS_PER_COMMIT):
                batch = missing[start : start + TEXTS_PER_COMMIT]
                rows = [vector.tobytes() for vector in encoder.embed_texts(batch).astype("<f2")]
                with cache:
                    cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", zip(batch, rows, strict=True))
                bar.update(len(batch))
        packed = b"".join(row[0] for text in texts if (row := stored(text)))
    return np.frombuffer(packed, "<f2").reshape(len(texts), model.DIMENSIONS).astype(np.float32)
