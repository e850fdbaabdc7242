"""A folder that Hugging Face's `load_dataset("videofolder", data_dir=...)` opens."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from vidtext.collection.export.rows import Row
from vidtext.collection.export.writers.shared import without_nulls


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    """Files are numbered, since `datasets` takes a "test" or a "val" in a name for a split."""
    (folder := target / "train").mkdir(parents=True)
    with (folder / "metadata.jsonl").open("w", encoding="utf-8", newline="\n") as metadata:
        for number, row in enumerate(rows):
            name = f"{number:07}.mp4"
            print(json.dumps({"file_name": name} | without_nulls(row._replace(boxes=None), columns)), file=metadata)
            row.file.replace(folder / name)
