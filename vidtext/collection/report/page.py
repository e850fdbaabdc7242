"""Writes annotations as one HTML page that needs no network."""

import base64
import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vidtext.collection.report.page_index import PageIndex, events_of_actor
from vidtext.collection.store.clip_files import ClipFile, ClipFiles, Fault
from vidtext.collection.store.coverage import rebuild_command
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.moments import FILMSTRIP
from vidtext.collection.store.output_names import check_name
from vidtext.collection.store.records import Record, relative_if_possible
from vidtext.collection.store.statements import naming_damage
from vidtext.core.display import jpeg_url, statement_view, templates
from vidtext.core.errors import InputError, VideoError
from vidtext.core.files import atomically, into_stream, is_stream
from vidtext.core.states import GUESS_WARNING
from vidtext.video.filmstrip import filmstrip, needs_filmstrip

log = logging.getLogger(__name__)

MARK = b'<meta name="generator" content="vidtext report">'
MARK_WITHIN_BYTES = 200
SCRIPTS = ("elements.js", "address.js", "review.js", "player.js", "viewer.js", "browse.js")


def write_report(annotations: str | os.PathLike[str], output: str | os.PathLike[str]) -> None:
    """Write the page for the output of `annotate`. It replaces an earlier report, and no other file."""
    annotations, to_stream = Path(annotations), is_stream(output)
    target = Path.cwd() / "report.html" if to_stream else Path(os.path.realpath(output))
    if not to_stream and os.path.lexists(target) and not _is_replaceable(target):
        raise InputError(f"{output} exists and is not a vidtext report: choose another name")
    check_name(Path(output), "HTML")
    assets = files("vidtext.collection.report")
    script = "".join((assets / name).read_text(encoding="utf-8") for name in SCRIPTS)
    with ExitStack() as stack:
        records = stack.enter_context(RecordIndex(annotations))
        if not records.paths():
            raise InputError(f"{annotations} holds no clips")
        contents = _Contents(records, target.parent)
        page = templates("vidtext.collection.report").get_template("page.html")
        pieces = page.generate(
            title=annotations.name,
            style=(assets / "page.css").read_text(encoding="utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            contents=contents,
            warning=GUESS_WARNING,
        )
        scratch = stack.enter_context(into_stream(output, ".html") if to_stream else atomically(target))
        with scratch.open("wb") as file:
            file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(MARK_WITHIN_BYTES)
    return not start or MARK in start


def _filmstrip_of_old_record(record: Record, file: ClipFile) -> bytes | None:
    """The first release stored none, so it is made now."""
    if "video" not in record and needs_filmstrip(record["path"], None):
        with suppress(VideoError):
            return filmstrip(file.path, record.get("duration_seconds") or 0, track=file.track)
    return None


class _Contents:
    """Gives the page one clip at a time. `index` and `failures` are complete after the last."""

    def __init__(self, records: RecordIndex, page_folder: Path) -> None:
        self._records, self._store, self._page_folder = records, records.store, page_folder
        self._videos, self.index = ClipFiles(records), PageIndex()
        self.failures: list[tuple[str, str]] = []

    def clips(self) -> Iterator[dict[str, Any]]:
        annotations, stored = self._records.annotations, self._store.encoders()
        unstored, example = 0, None
        for path in (paths := self._records.paths()):
            record = self._records.record(path)
            if record["error"]:
                self.failures.append((path, record["error"]))
                continue
            if (fault := self._videos.fault(record)) == Fault.RENAMED:
                continue
            if fault and fault != Fault.MISSING:
                log.warning("left out %s", fault.explained(path))
                self.failures.append((path, fault.explained(path)))
                continue
            if fault and not self._videos.are_elsewhere:
                log.warning("%s, so it cannot be played", fault.explained(path))
            if path not in stored:
                unstored, example = unstored + 1, record
            with naming_damage(annotations, path):
                self.index.add(record)
                view = self._view(record, fault)
            yield view
        if example:
            log.warning(
                "%d of %d clips have no thumbnails in %s. To rebuild them, run %s",
                unstored,
                len(paths),
                self._store.path,
                rebuild_command(annotations, example),
            )

    def _view(self, record: Record, fault: Fault | None) -> dict[str, Any]:
        jpegs = self._store.thumbnails(record["path"])
        main, *events = (
            statement_view(statement) | {"thumbnail": jpeg_url(jpegs[part]) if part in jpegs else None}
            for part, statement in enumerate([record, *(record.get("timeline") or [])])
        )
        file = self._videos.find(record)
        strip = jpegs.get(FILMSTRIP) or _filmstrip_of_old_record(record, file)
        actors = record.get("actors") or []
        return main | {
            "path": record["path"],
            "url": self._url(file.path),
            "filmstrip": strip and jpeg_url(strip),
            "video": record.get("video"),
            "cast": [actor | {"events": list(map(statement_view, events_of_actor(actor, record)))} for actor in actors],
            "title": record.get("title"),
            "duration_seconds": record.get("duration_seconds"),
            "warnings": [*(record.get("warnings") or []), *([f"the file {fault}"] if fault else [])],
            "timeline": events,
        }

    def _url(self, file: Path) -> str:
        """Relative, so that the page and the clips can move together."""
        link = relative_if_possible(file, self._page_folder)
        return link.as_uri() if link.is_absolute() else quote(os.fsencode(link.as_posix()))
