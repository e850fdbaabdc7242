"""The stored embeddings, for users' own programs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.core.errors import InputError


class ClipEmbeddings(NamedTuple):
    path: str
    encoder: str
    seconds: np.ndarray
    vectors: np.ndarray  # float32, with a unit row for each of `seconds`


def read_embeddings(annotations: str | os.PathLike[str], *, motion: bool = False) -> Iterator[ClipEmbeddings]:
    """Each clip's embeddings of single frames or, with `motion`, the video model's. Clips with none are left out."""
    with LineIndex(Path(annotations)) as index:
        paths = list(index.places)
    if not store_path(annotations).exists():
        raise InputError(f"{store_path(annotations)} is missing; the same `vidtext annotate` command makes it again")
    with MomentStore(annotations) as store:
        for path in paths:
            if found := store.embeddings(path, motion=motion):
                yield ClipEmbeddings(path, *found)
