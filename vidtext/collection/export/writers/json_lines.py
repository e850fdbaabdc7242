"""A line of JSON for each row."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from vidtext.collection.export.rows import Row


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    with target.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{json.dumps(row.to_dict())}\n" for row in rows)
