"""What `--unique` does: finds the copies among the clips that pass, and lists them beside the export."""

import logging
import os
import zlib
from contextlib import suppress
from pathlib import Path

from vidtext.collection.export.copies import Clip, find_copies
from vidtext.collection.export.decisions_file import KEEP, Entry
from vidtext.collection.export.selection import Selection
from vidtext.collection.export.writers.csv_table import csv_lines
from vidtext.collection.export.written_files import WrittenFiles
from vidtext.collection.store.clip_files import ClipFile
from vidtext.collection.store.records import options_of
from vidtext.collection.store.stamps import DIGESTED_BYTES
from vidtext.core.errors import VideoError
from vidtext.core.fingerprint import Fingerprint
from vidtext.video.container import READ_ERRORS, find_tracks
from vidtext.video.unreadable import Unreadable

log = logging.getLogger(__name__)


def copies_in(selection: Selection) -> dict[str, str]:
    """Each clip to drop, with the one that is kept. A file is never dropped for one that is left out or missing."""
    store, present, missing = selection.index.store, list[Clip](), list[Clip]()
    to_read: dict[str, ClipFile] = {}  # an earlier release stored no fingerprint, and one of a span is too little
    for record, (row, *_) in selection.passing():
        path, file, values = record["path"], selection.videos.find(record), row.values
        options, (size_bytes, _, digest) = options_of(record), file.stamp
        if not (store.exists and record.get("video")) or options.get("start_seconds") or options.get("end_seconds"):
            to_read[path] = file
        if digest and (size_bytes or 0) > DIGESTED_BYTES:  # it is of a sample, which two takes could share
            digest += str(zlib.crc32(store.fingerprint(path) or b""))
        entry = selection.decisions.entries.get(path, Entry())
        is_kept = values["decision"] == KEEP or bool(entry.sentence or entry.events)
        seconds, pixels = values["duration_seconds"] or 0, (values["width"] or 0) * (values["height"] or 0)
        clip = Clip(path, seconds, pixels, size_bytes or 0, digest, is_kept, os.path.islink(file.path))  # noqa: PTH114
        (missing if selection.faults[path] else present).append(clip)

    def fingerprint_of(path: str) -> Fingerprint | None:
        if path in to_read:
            return _read_fingerprint(to_read[path])
        return Fingerprint.from_bytes(data) if (data := store.fingerprint(path)) else None

    copies = find_copies(present, fingerprint_of) | find_copies(missing, fingerprint_of)
    digests = {clip.path: clip.digest for clip in (*present, *missing)}
    # Only one track was compared, so a file with several is a copy only of the same bytes.
    for copy, kept in list(copies.items()):
        if not digests[copy] or digests[copy] != digests[kept]:
            with suppress(Unreadable, *READ_ERRORS):
                if len(find_tracks(str(selection.videos.find(selection.index.record(copy)).path)).with_footage) > 1:
                    del copies[copy]
    return copies


def write_list(file: Path, copies: dict[str, str]) -> None:
    with WrittenFiles.by_export(file).replacing(file) as scratch, scratch.open("wb") as opened:
        opened.writelines(csv_lines(["dropped", "kept"], sorted(copies.items())))


def remove_old_list(file: Path) -> None:
    """An earlier export's list would pass for this one's."""
    if file.is_file() and WrittenFiles.by_export(file).may_replace(file):
        file.unlink()
    elif file.is_file():
        log.warning("%s is not about this export. It was edited, so it is kept", file)


def _read_fingerprint(file: ClipFile) -> Fingerprint | None:
    from vidtext.segmenting.stats import read_fingerprint

    try:
        return read_fingerprint(file.path, track=file.track)
    except VideoError:
        return None
