"""Keeps a new file from getting a name that promises another format than it holds."""

import os
from pathlib import Path

from vidtext.core.errors import InputError
from vidtext.video import VIDEO_SUFFIXES

_SUFFIXES = {"JSON Lines": (".jsonl", ".ndjson", ".jsonlines"), "CSV": (".csv",), "HTML": (".html", ".htm")}
_KNOWN_SUFFIXES = VIDEO_SUFFIXES.union(
    *_SUFFIXES.values(),
    {".arrow", ".avro", ".feather", ".h5", ".hdf5", ".ipc", ".lance", ".orc", ".parq", ".parquet", ".pq"},
    {".mat", ".msgpack", ".npy", ".npz", ".pickle", ".pkl", ".pt", ".rds", ".safetensors", ".tfrecord"},
    {".db", ".duckdb", ".moments", ".sql", ".sqlite", ".sqlite3"},
    {".numbers", ".ods", ".tab", ".tsv", ".xls", ".xlsb", ".xlsm", ".xlsx"},
    {".ipynb", ".json", ".toml", ".xml", ".yaml", ".yml", ".ass", ".srt", ".vtt"},
    {".doc", ".docx", ".md", ".odt", ".pdf", ".pptx", ".rtf", ".jpeg", ".jpg", ".png", ".svg"},
    {".7z", ".bz2", ".gz", ".lz4", ".tar", ".tgz", ".xz", ".zip", ".zst"},
)


def check_name(path: Path, holds: str) -> None:
    """A file that is already there is judged by its contents instead, so that work on it can go on."""
    suffix, fitting = path.suffix.lower(), _SUFFIXES[holds]
    if suffix in _KNOWN_SUFFIXES and suffix not in fitting and not _has_contents(path):
        raise InputError(f"{path}: vidtext writes {holds} here, not {suffix}; name it {path.with_suffix(fitting[0])}")


def _has_contents(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113 (Path.is_file can raise)
