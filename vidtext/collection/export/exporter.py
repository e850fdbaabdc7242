"""Streams the records that pass, as rows, to one of the writers."""

import logging
import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from vidtext.collection.export.decisions import Decisions
from vidtext.collection.export.rows import Row, columns
from vidtext.collection.export.selection import Selection
from vidtext.collection.export.unique import copies_in, remove_old_list, write_list
from vidtext.collection.export.video_filters import VideoFilters
from vidtext.collection.export.writers import Format, find_format
from vidtext.collection.export.written_files import WrittenFiles
from vidtext.collection.filters import Filters
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.records import relative_if_possible
from vidtext.core.errors import InputError
from vidtext.core.files import fitting_name, into_stream, is_stream

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Exported:
    rows: int
    by: str
    left_out: Counter[str]  # clips, by the cause
    copies: dict[str, str]  # each dropped copy, with the clip that was kept
    copies_file: Path | None
    unusable: list[str]  # the clips that were left out because their files have changed or are damaged


def export(
    annotations: PathLike,
    output: PathLike,
    *,
    format: str | None = None,
    by: str | None = None,
    unique: bool = False,
    embeddings: bool = False,
    decisions: PathLike | None = None,
    only_kept: bool = False,
    keep_missing: bool = False,
    **filters: Any,
) -> Exported:
    """Write the output of `annotate` in another format. `filters` are those of search, and of VideoFilters."""
    target = None if is_stream(output) else Path(os.path.realpath(output))
    kind = find_format(format or (None if target or Path(output).suffix else "jsonl"), Path(output))
    if (by := by or kind.units[0]) not in kind.units:
        raise InputError(f"{kind.name} has rows by {' or '.join(kind.units)}, not by {by!r}")
    if embeddings and not kind.holds_lists:
        raise InputError(f"{kind.name} cannot hold embeddings; use parquet, jsonl or webdataset")
    if keep_missing and kind.holds_videos:
        raise InputError(f"{kind.name} holds the videos, so it cannot keep the clips that are missing")
    if only_kept and not decisions:
        raise InputError("keeping only the kept clips needs the file of decisions")
    copies_file = _check_target(target, output, kind, unique)
    video_filters, word_filters = VideoFilters.taken_from(filters), Filters(**filters)
    with ExitStack() as stack:
        index = stack.enter_context(RecordIndex(annotations))
        if embeddings:
            index.store.check_exists()
        selection = Selection(
            index=index,
            videos=(videos := ClipFiles(index)),
            by=by,
            decisions=Decisions(Path(decisions) if decisions else None, index, videos),
            only_kept=only_kept,
            reads_videos=kind.holds_videos,
            keep_missing=keep_missing,
            video_filters=video_filters,
            filters=word_filters,
        )
        selection.check_corrections()
        copies = copies_in(selection) if unique else {}
        writing = WrittenFiles.by_export(target).replacing(target) if target else into_stream(output, kind.suffix or "")
        scratch = stack.enter_context(writing)
        rows = selection.rows(copies, embeddings=embeddings, mp4=scratch.with_name("row.mp4"))
        if (first := next(rows, None)) is None:
            causes = ", ".join(f"{count} {cause}" for cause, count in selection.left_out.items())
            raise InputError(f"{annotations}: nothing to export ({causes or 'it holds no clips'})")
        rows = chain([first], rows)
        if kind.links_videos:
            folder = (target.parent if kind.is_one_file(target) else target) if target else Path.cwd()
            rows = (_linked_from(folder, row) for row in rows)
        kind.write(rows, columns(by), scratch)
    if copies_file and unique:
        write_list(copies_file, copies)
    elif copies_file:
        remove_old_list(copies_file)
    else:
        for pair in sorted(copies.items()):
            log.warning("left out %s: it is a copy of %s", *pair)
    unusable = [path for path, fault in selection.faults.items() if fault in (Fault.CHANGED, Fault.DAMAGED)]
    return Exported(selection.count, by, selection.left_out, copies, copies_file if unique else None, unusable)


def _check_target(target: Path | None, output: PathLike, kind: Format, unique: bool) -> Path | None:
    """Gives the place for the list of copies. A stream, for which there is no `target`, has none."""
    if not target:
        if not kind.suffix:
            raise InputError(f"{kind.name} is a folder, so it cannot go to {output}")
        return None
    if os.path.isdir(target) and kind.is_one_file(target):  # noqa: PTH112 (Path.is_dir can raise)
        raise InputError(f"{output} is a folder, but this writes one {kind.name} file; choose another name")
    copies_file = target.with_name(fitting_name(target.name, ".dropped.csv"))
    for path in (target, copies_file) if unique else (target,):
        WrittenFiles.by_export(path).check(path)
    return copies_file


def _linked_from(folder: Path, row: Row) -> Row:
    """The path stays absolute if the way there is through the root, since that would spell out all of it."""
    is_near = row.file.parts[:2] == folder.parts[:2]
    return row._replace(file=relative_if_possible(row.file, folder)) if is_near else row
