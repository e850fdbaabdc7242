"""Real annotations of the MSVD clips, and large files made of copies of them."""

import argparse
import json
import sqlite3
import subprocess
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import vidtext
from scripts.paths import DATA
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.collection.store.records import read_records

COLUMNS = {
    "clips": "encoder, times, vectors",
    "motions": "times, vectors",
    "scenes": "statements",
    "fingerprints": "pictures",
    "thumbnails": "part, jpeg",
}


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--msvd", type=Path, default=DATA / "msvd")
    parser.add_argument("--annotations", type=Path, help="the output of `vidtext annotate` on its clips")
    return parser


def annotated(arguments: argparse.Namespace, scratch: Path) -> Path:
    if arguments.annotations:
        return arguments.annotations
    subprocess.run(vidtext("annotate", arguments.msvd / "clips", "-o", scratch / "msvd.jsonl"), check=True)
    return scratch / "msvd.jsonl"


def copy_over(source: Path, target: Path, copies: int, tables: Collection[str] = COLUMNS) -> Path:
    """Each copy of the clips has a folder of its own. One `put` for each would wait minutes for the disk."""
    records = list(read_records(source))
    MomentStore(target).close()
    with target.open("w") as file, closing(sqlite3.connect(store_path(target))) as database, database:
        database.execute("ATTACH ? AS source", [str(store_path(source))])
        for folder in (f"{number:05}/" for number in range(copies)):
            file.writelines(f"{json.dumps(record | {'path': folder + record['path']})}\n" for record in records)
            for table, columns in ((table, COLUMNS[table]) for table in tables):
                query = f"INSERT INTO {table} SELECT CAST(? || key AS BLOB), {columns} FROM source.{table}"
                database.execute(query, [folder])
    return target
