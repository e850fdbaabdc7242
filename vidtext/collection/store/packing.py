"""A description's embeddings, scenes and pictures as the bytes that the moment store keeps."""

import json
from collections.abc import Sequence

import numpy as np

from vidtext.collection.store.moments import FILMSTRIP, Packed
from vidtext.collection.store.statements import brief
from vidtext.collection.store.vectors import TIME_TYPE, VECTOR_TYPE
from vidtext.core.description import Description
from vidtext.core.evidence import Embedding
from vidtext.core.thumbnails import to_jpeg
from vidtext.models.siglip.model import NAME as PICTURE_ENCODER
from vidtext.models.xclip.model import NAME as MOTION_ENCODER


def pack(description: Description, filmstrip: bytes | None = None) -> Packed:
    """If several encoders embedded the frames, it keeps those of the one that search uses, or else of the first."""
    embeddings = [one for scene in description.scenes for one in scene.embeddings]
    embeddings = embeddings or description.embeddings
    encoders = [embedding.encoder for embedding in embeddings]
    encoder = PICTURE_ENCODER if PICTURE_ENCODER in encoders else next(iter(encoders), None)
    jpegs = {
        part: max(map(to_jpeg, statement.thumbnails), key=len)  # a blurred frame makes a smaller file
        for part, statement in enumerate((description, *(description.timeline or ())))
        if statement.thumbnails
    }
    statements = [brief(one.to_dict()) for one in (description, *description.scenes, *(description.timeline or ()))]
    scenes = {"main": statements[0], "scenes": statements[1 : 1 + len(description.scenes)]}
    return Packed(
        encoder,
        _columns(embeddings, encoder),
        _columns(embeddings, MOTION_ENCODER),
        json.dumps(scenes | {"events": statements[1 + len(description.scenes) :]}, separators=(",", ":")),
        description.fingerprint.to_bytes() if description.fingerprint else None,
        jpegs | ({FILMSTRIP: filmstrip} if filmstrip else {}),
    )


def _columns(embeddings: Sequence[Embedding], encoder: str | None) -> tuple[bytes, bytes]:
    own = [embedding for embedding in embeddings if embedding.encoder == encoder]
    times, vectors = [one.seconds for one in own], [one.vector for one in own]
    return np.array(times, TIME_TYPE).tobytes(), np.array(vectors, VECTOR_TYPE).tobytes()
