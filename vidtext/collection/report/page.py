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

from vidtext.collection.report.index import PageIndex
from vidtext.collection.store.clip_files import ClipFile, ClipFiles, Fault
from vidtext.collection.store.coverage import rebuild_command
from vidtext.collection.store.formats import check_name
from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.moments import FILMSTRIP, MomentStore, store_path
from vidtext.collection.store.records import Record, relative_if_possible
from vidtext.collection.store.statements import intact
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
        lines = stack.enter_context(LineIndex(annotations))
        if not lines.places:
            raise InputError(f"{annotations} holds no clips")
        store = stack.enter_context(MomentStore(annotations)) if store_path(annotations).exists() else None
        contents = _Contents(lines, store, target.parent)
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


def _late_filmstrip(record: Record, file: ClipFile) -> bytes | None:
    """An earlier release stored none."""
    if "video" not in record and needs_filmstrip(record["path"], None):
        with suppress(VideoError):
            return filmstrip(file.path, record.get("duration_seconds") or 0, track=file.track)
    return None


class _Contents:
    """Gives the page one clip at a time. `index` and `failures` are complete after the last."""

    def __init__(self, lines: LineIndex, store: MomentStore | None, page_folder: Path) -> None:
        self._lines, self._store, self._page_folder = lines, store, page_folder
        self._videos, self.index = ClipFiles(lines), PageIndex()
        self.failures: list[tuple[str, str]] = []

    def clips(self) -> Iterator[dict[str, Any]]:
        annotations, stored = self._lines.annotations, self._store.encoders() if self._store else {}
        unstored, example = 0, None
        for path in sorted(self._lines.places):
            record = self._lines.record(path)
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
            with intact(annotations, path):
                self.index.add(record)
                view = self._view(record, fault)
            yield view
        if example:
            log.warning(
                "%d of %d clips have no thumbnails in %s. To rebuild them, run %s",
                unstored,
                len(self._lines.places),
                store_path(annotations),
                rebuild_command(annotations, example),
            )

    def _view(self, record: Record, fault: Fault | None) -> dict[str, Any]:
        jpegs = self._store.thumbnails(record["path"]) if self._store else {}
        main, *events = (
            statement_view(statement) | {"thumbnail": jpeg_url(jpegs[part]) if part in jpegs else None}
            for part, statement in enumerate([record, *(record.get("timeline") or [])])
        )
        file = self._videos.find(record)
        strip = jpegs.get(FILMSTRIP) or _late_filmstrip(record, file)
        actors = record.get("actors") or []
        return main | {
            "path": record["path"],
            "url": self._url(file.path),
            "filmstrip": strip and jpeg_url(strip),
            "video": record.get("video"),
            "cast": [actor | {"events": list(map(statement_view, actor["events"]))} for actor in actors],
            "title": record.get("title"),
            "duration_seconds": record.get("duration_seconds"),
            "warnings": [*(record.get("warnings") or []), *([f"the file {fault}"] if fault else [])],
            "timeline": events,
        }

    def _url(self, file: Path) -> str:
        """Relative, so that the page and the clips can move together."""
        link = relative_if_possible(file, self._page_folder)
        return link.as_uri() if link.is_absolute() else quote(os.fsencode(link.as_posix()))
