"""The stored embeddings, for users' own programs."""

import os
from collections.abc import Iterator

from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.moments import ClipEmbeddings


def read_embeddings(annotations: str | os.PathLike[str], *, motion: bool = False) -> Iterator[ClipEmbeddings]:
    """Each clip's embeddings of single frames or, with `motion`, the video model's. Clips with none are left out."""
    with RecordIndex(annotations) as index:
        index.store.check_exists()
        yield from filter(None, (index.store.embeddings(path, motion=motion) for path in index.paths()))
