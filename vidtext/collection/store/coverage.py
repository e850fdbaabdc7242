"""Says which annotations cannot be searched, and how to rebuild them."""

import logging
import os
import shlex
import subprocess
from collections.abc import Container
from pathlib import Path

from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.collection.store.records import Record, clips_folder
from vidtext.core.errors import InputError

log = logging.getLogger(__name__)

SAMPLED_LINES = 200


def stored_encoders(annotations: Path) -> dict[str, str | None]:
    if not store_path(annotations).exists():
        return {}
    with MomentStore(annotations) as store:
        return store.encoders()


def check_coverage(index: LineIndex, encoder: str, searchable: Container[str] = ()) -> None:
    """Raise if no clip has this encoder's embeddings, and warn if some that were described have none.

    A large file is checked in full only if a sample of its described clips is not all `searchable`.
    """
    if index.is_large and searchable:
        unfound = (index.find(path) for path in index.sample(SAMPLED_LINES) if path not in searchable)
        if not any(record and record["sentence"] for record in unfound):
            return
    annotations, stored = index.annotations, stored_encoders(index.annotations)
    lacking = [path for path in index.places if stored.get(path) != encoder]
    described = (record for record in map(index.record, lacking) if record["sentence"])
    first = next(described, None)
    if len(lacking) == len(index.places):
        cause = _cause(annotations, first, stored, encoder) if first else "it has no clip with anything to see"
        raise InputError(f"cannot search {annotations}: {cause}")
    if first:
        count, cause = 1 + sum(1 for _ in described), _cause(annotations, first, stored, encoder)
        log.warning("%d of %d clips are left out: %s", count, len(index.places), cause)


def report_damage(index: LineIndex, damaged: list[str], *, is_all: bool) -> None:
    if listed := [path for path in damaged if path in index.places]:
        message = (
            f"the embeddings of {len(listed)} of {len(index.places)} clips, such as {listed[0]}, are damaged. "
            f"To rebuild them, run {rebuild_command(index.annotations, index.record(listed[0]))}"
        )
        if is_all:
            raise InputError(f"cannot search {index.annotations}: {message}")
        log.warning("some clips are left out: %s", message)


def rebuild_command(annotations: Path, record: Record, *, new_output: bool = False) -> str:
    if "annotation" not in record:
        return "`vidtext annotate DIR -o new.jsonl`"
    folder = os.path.normpath(clips_folder(annotations, record))
    command = f"`vidtext annotate {_quoted(folder)} -o "
    if new_output:
        return f"{command}new.jsonl`"
    return f"{command}{_quoted(str(annotations))}` with the same options as before"


def _quoted(argument: str) -> str:
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)


def _cause(annotations: Path, record: Record, stored: dict[str, str | None], encoder: str) -> str:
    if record["path"] not in stored:
        return (
            f"the embeddings, kept in {store_path(annotations)}, are missing. "
            f"To rebuild them, run {rebuild_command(annotations, record)}"
        )
    command = rebuild_command(annotations, record, new_output=True)
    if other := stored[record["path"]]:
        return f"the embeddings are from another encoder, {other}, not {encoder}. To rebuild them, run {command}"
    return (
        f"the detectors that were used give no embeddings. To rebuild with them, run {command}, "
        "with the default detectors or with `--detector siglip` beside yours"
    )
