"""A Parquet table, written a group of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from vidtext.collection.export.rows import Row
from vidtext.core.errors import require
from vidtext.core.states import GUESS_WARNING

ROWS_PER_GROUP = 2048


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    arrow, parquet = (require(name, extra="parquet") for name in ("pyarrow", "pyarrow.parquet"))
    types = {str: arrow.string(), float: arrow.float64(), int: arrow.int64(), bool: arrow.bool_()}
    lists = {
        "tags": arrow.list_(arrow.string()),
        "tag_probabilities": arrow.list_(arrow.float64()),
        "boxes": arrow.list_(arrow.struct({"seconds": arrow.float64(), "box": arrow.list_(arrow.float64())})),
        "embedding": arrow.list_(arrow.float32()),
    }
    records: Iterator[dict] = (row.to_dict() for row in rows)
    first = next(records)
    schema = arrow.schema({name: lists.get(name) or types[columns[name]] for name in first}, {"warning": GUESS_WARNING})
    records = chain([first], records)
    with target.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(records, ROWS_PER_GROUP)):
            writer.write_table(arrow.Table.from_pylist(group, schema))
