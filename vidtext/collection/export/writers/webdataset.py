"""WebDataset shards: tar files in which each sample is an .mp4, a .txt and a .json with one name."""

import io
import json
import tarfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from vidtext.collection.export.rows import Row
from vidtext.collection.export.writers.shared import without_nulls

SHARD_BYTES = 1 << 30


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    is_one_shard, shards, shard = target.suffix.lower() == ".tar", 0, None
    with ExitStack() as stack:
        for number, row in enumerate(rows):
            if shard is None or (shard.offset >= SHARD_BYTES and not is_one_shard):
                stack.close()
                file = target if is_one_shard else target / f"shard-{shards:06}.tar"
                file.parent.mkdir(exist_ok=True)
                shard, shards = stack.enter_context(tarfile.open(file, "w")), shards + 1
            values = without_nulls(row, columns)
            texts = {"txt": values["sentence"].encode(), "json": json.dumps(values).encode()}
            with row.file.open("rb") as mp4:
                members = [
                    ("mp4", row.file.stat().st_size, mp4),
                    *((key, len(text), io.BytesIO(text)) for key, text in texts.items()),
                ]
                for suffix, size_bytes, content in members:
                    (member := tarfile.TarInfo(f"{number:07}.{suffix}")).size = size_bytes
                    shard.addfile(member, content)
