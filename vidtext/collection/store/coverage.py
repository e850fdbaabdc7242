"""Says which annotations cannot be searched or filtered, and how to rebuild them."""

import logging
import os
import shlex
import subprocess
from pathlib import Path

from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.records import Record, clips_folder
from vidtext.collection.store.statements import predates_tags
from vidtext.core.errors import InputError

log = logging.getLogger(__name__)


def report_unsearchable(index: RecordIndex, encoder: str, damaged: list[str]) -> None:
    """Raise if no clip has this encoder's embeddings. Otherwise warn of those that lack them, or whose are `damaged`.

    A clip with nothing to see has none, and that is no fault.
    """
    is_searchable = any(batch.keys for batch in index.store.moments(encoder))
    paths = [*index.paths(only_unembedded=True), *(path for path in damaged if path in index)]
    described = (path for path in (paths if is_searchable else index.paths()) if index.record(path)["sentence"])
    first = next(described, None)
    if not is_searchable:
        cause = _cause(index, first, encoder) if first else "it has no clip with anything to see"
        raise InputError(f"cannot search {index.annotations}: {cause}")
    if first:
        count, cause = 1 + sum(1 for _ in described), _cause(index, first, encoder)
        log.warning("%d of %d clips are left out: %s", count, len(index.paths()), cause)


def report_unfilterable(index: RecordIndex, field: str) -> None:
    """Raise if no clip has the "tags" or "people" that a filter needs. Otherwise warn of the clips that lack them."""
    if not (paths := index.lacking(field)):
        return
    if predates_tags(record := index.record(paths[0])):
        command = rebuild_command(index.annotations, record) + " and --redo" * ("annotation" in record)
        cause = f"{paths[0]} was annotated before vidtext gave tags and counted people. To add them, run {command}"
    else:
        cause = f"the detectors that were used did not count the people in {paths[0]!r}"
    if not index.has_any(field):
        raise InputError(f"cannot filter {index.annotations} by {field}, which no clip has: {cause}")
    log.warning("the filter on %s leaves out %d of %d clips: %s", field, len(paths), len(index.paths()), cause)


def rebuild_command(annotations: Path, record: Record, *, new_output: bool = False) -> str:
    if "annotation" not in record:
        return "`vidtext annotate DIR -o new.jsonl`"
    command = f"`vidtext annotate {_quoted(str(clips_folder(annotations, record)))} -o "
    if new_output:
        return f"{command}new.jsonl`"
    return f"{command}{_quoted(str(annotations))}` with the same options as before"


def _quoted(argument: str) -> str:
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)


def _cause(index: RecordIndex, path: str, encoder: str) -> str:
    stored, record = index.store.encoders(), index.record(path)
    same, new = (rebuild_command(index.annotations, record, new_output=is_new) for is_new in (False, True))
    if path not in stored:
        return f"the embeddings, kept in {index.store.path}, are missing. To rebuild them, run {same}"
    if stored[path] == encoder:
        return f"the embeddings of clips, such as {path}, are damaged. To rebuild them, run {same}"
    if stored[path]:
        return f"the embeddings are from another encoder, {stored[path]}, not {encoder}. To rebuild them, run {new}"
    return (
        f"the detectors that were used give no embeddings. To rebuild with them, run {new}, "
        "with the default detectors or with `--detector siglip` beside yours"
    )
