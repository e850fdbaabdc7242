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
from vidtext.collection.export.ownership import check_replaceable, replacing
from vidtext.collection.export.rows import columns
from vidtext.collection.export.selection import Selection
from vidtext.collection.export.video_filters import VideoFilters
from vidtext.collection.export.writers import find_format
from vidtext.collection.export.writers.csv_table import csv_lines
from vidtext.collection.filters import Filters
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.core.errors import InputError

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Exported:
    rows: int
    by: str
    left_out: Counter[str]  # clips, by the cause
    copies: dict[str, str]  # each dropped copy, with the clip that was kept
    copies_file: Path | None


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
    **filters: Any,
) -> Exported:
    """Write the output of `annotate` in another format. `filters` are those of search, and of VideoFilters."""
    target = Path(os.path.realpath(output))
    kind = find_format(format, Path(output))
    if (by := by or kind.units[0]) not in kind.units:
        raise InputError(f"{kind.name} has rows by {' or '.join(kind.units)}, not by {by!r}")
    if embeddings and not kind.holds_lists:
        raise InputError(f"{kind.name} cannot hold embeddings; use parquet, jsonl or webdataset")
    if only_kept and not decisions:
        raise InputError("keeping only the kept clips needs the file of decisions")
    copies_file = target.with_name(f"{target.name}.dropped.csv")
    for path in (target, *[copies_file] * unique):
        check_replaceable(path)
    reviewed = Decisions(Path(decisions) if decisions else None)
    tests = VideoFilters.taken_from(filters), Filters(**filters)
    with ExitStack() as stack:
        store = stack.enter_context(MomentStore(annotations)) if store_path(annotations).exists() else None
        if embeddings and not store:
            raise InputError(
                f"{store_path(annotations)} is missing; the same `vidtext annotate` command makes it again"
            )
        selection = Selection(Path(annotations), store, by, reviewed, only_kept, kind.holds_videos, *tests)
        copies = selection.find_copies() if unique else {}
        rows = selection.rows(copies, embeddings=embeddings)
        if (first := next(rows, None)) is None:
            causes = ", ".join(f"{count} {cause}" for cause, count in selection.left_out.items())
            raise InputError(f"{annotations}: nothing to export ({causes or 'it holds no clips'})")
        with replacing(target) as scratch:
            kind.write(chain([first], rows), columns(by), scratch)
    if unique:
        with replacing(copies_file) as scratch, scratch.open("wb") as file:
            file.writelines(csv_lines(["dropped", "kept"], sorted(copies.items())))
    if unknown := reviewed.marks.keys() - selection.reviewed:
        log.warning("%s lacks %d of the clips in %s, such as %s", annotations, len(unknown), decisions, min(unknown))
    return Exported(selection.count, by, selection.left_out, copies, copies_file if unique else None)
