"""CSV and caption files, made from an annotation file. They replace only what vidtext wrote itself."""

import codecs
import csv
import errno
import hashlib
import io
import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from vidtext.collection.annotate.recipe import file_sha256
from vidtext.collection.store.formats import check_name
from vidtext.collection.store.records import Record, clips_folder, read_records
from vidtext.core.errors import InputError
from vidtext.core.files import atomically

log = logging.getLogger(__name__)

_CLIP_COLUMNS = ("path", "video_id", "title", "duration_seconds")
_PLAIN_COLUMNS = (*_CLIP_COLUMNS, "sentence", "subject", "verb", "preposition", "object", "confidence")
COLUMNS = (*_PLAIN_COLUMNS, "subject_feels", "object_feels", "warnings", "error")
_FEELINGS_SHOWN = 3
_BAD_NAME_ON_WINDOWS = (3, 123, 206)  # it gives any of these for a name or a path that is too long


class Exports:
    """A hidden file beside the annotations has each export's digest, which tells it from the user's work.

    That file stays behind when the annotations are renamed or moved. So the digests that a renamed output left
    count too, and so does any file that holds just what the records say. Call the checks before the records change.
    """

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self._annotations = Path(annotations)
        folder = self._annotations.parent
        self._receipts = folder / f".{self._annotations.name}.exports"
        self._written = {
            receipt
            for file in folder.glob(".*.exports")
            if file.is_file() and (file == self._receipts or not os.path.lexists(folder / file.stem[1:]))
            for receipt in file.read_text(encoding="ascii", errors="replace").split()
        }

    def check_csv(self, target: Path) -> None:
        if target.resolve() == self._annotations.resolve():
            raise InputError(f"{target} cannot hold both the JSON Lines and the CSV")
        check_name(target, "CSV")
        if not self._may_replace(target) and target.is_file() and self._annotations.is_file():
            digest = hashlib.sha256()
            for piece in self._csv():
                digest.update(piece)
            if digest.hexdigest() == file_sha256(target):
                self._note([_receipt(target, digest.hexdigest())])
        if not self._may_replace(target):
            raise InputError(f"{target} exists, and is not as vidtext left it; move it, or choose another name")

    def check_captions(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is not a folder, so it cannot hold the captions")
        if folder.is_dir() and self._annotations.is_file():
            self._note_captions(
                (self._caption_path(record, folder), record["sentence"]) for record in read_records(self._annotations)
            )

    def write_csv(self, target: Path) -> None:
        self.check_csv(target)
        with atomically(target) as scratch:
            with scratch.open("wb") as file:
                file.writelines(self._csv())
            self._note([_receipt(target, file_sha256(scratch))])

    def write_captions(self, folder: Path) -> int:
        """FOLDER/a/b.txt for the clip a/b.mp4, unless it is gone. Returns how many clips have their sentence there."""
        captions = self._captions(folder)
        self._note_captions(captions.items())
        count, kept, faults = 0, [], []
        for target, sentence in captions.items():
            try:
                if self._write_caption(target, sentence.encode() if sentence else None):
                    count += bool(sentence)
                elif sentence:
                    kept.append(target)
            except OSError as error:
                windows_code = getattr(error.__cause__ or error, "winerror", None)
                if error.errno == errno.ENAMETOOLONG or windows_code in _BAD_NAME_ON_WINDOWS:
                    log.warning("%s is not written: its name is too long for the disk", target)
                else:
                    faults.append(f"{target} ({error.strerror})")
        if kept:
            log.warning("%d captions, such as %s, are not as vidtext left them, and are kept", len(kept), kept[0])
        if faults:
            raise InputError(f"cannot write {len(faults)} of {len(captions)} captions, such as {faults[0]}")
        return count

    def _csv(self) -> Iterator[bytes]:
        yield codecs.BOM_UTF8  # without it, Excel does not take the file for UTF-8
        for row in chain([COLUMNS], (map(_cell, _row(record)) for record in read_records(self._annotations))):
            csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(row)
            yield line.getvalue().encode(errors="backslashreplace")

    def _captions(self, folder: Path) -> dict[Path, str | None]:
        captions: dict[Path, str | None] = {}
        for record in read_records(self._annotations):
            if not os.path.lexists(clips_folder(self._annotations, record) / record["path"]):
                continue
            target = self._caption_path(record, folder)
            if captions.get(target) is None:
                captions[target] = record["sentence"]
            elif record["sentence"]:
                log.warning("%s gets no caption: %s is that of a clip with the same stem", record["path"], target)
        return captions

    def _note_captions(self, captions: Iterable[tuple[Path, str | None]]) -> None:
        self._note(_receipt(path, hashlib.sha256(text.encode()).hexdigest()) for path, text in captions if text)

    def _caption_path(self, record: Record, folder: Path) -> Path:
        clip = Path(record["path"])
        outside = clip.is_absolute() or ".." in clip.parts
        if outside and folder.resolve() != clips_folder(self._annotations, record):
            clip = Path(*(part for part in clip.parts if part not in (clip.anchor, "..")))
        return folder / clip.with_suffix(".txt")

    def _write_caption(self, target: Path, text: bytes | None) -> bool:
        if text and target.is_file() and target.stat().st_size == len(text) and target.read_bytes() == text:
            return True
        if not self._may_replace(target):
            return False
        if text:
            with atomically(target) as scratch:
                scratch.write_bytes(text)
        else:  # the clip has changed, and now has no sentence
            target.unlink(missing_ok=True)
        return True

    def _may_replace(self, target: Path) -> bool:
        if not os.path.lexists(target):
            return True
        return target.is_file() and _receipt(target, file_sha256(target)) in self._written

    def _note(self, receipts: Iterable[str]) -> None:
        """Before writing, so that a kill in between leaves no file of ours that looks like the user's."""
        if new := set(receipts) - self._written:
            with self._receipts.open("a", encoding="ascii") as file:
                file.writelines(f"\n{receipt}" for receipt in sorted(new))
            self._written |= new


def _receipt(target: Path, content_sha256: str) -> str:
    return hashlib.sha256(os.fsencode(f"{target.name}/{content_sha256}")).hexdigest()[:24]


def _row(record: Record) -> list[object]:
    states = [(record.get("mental_states") or {}).get(role) or {} for role in ("subject", "object")]
    feelings = [", ".join(sorted(state, key=lambda word: -state[word])[:_FEELINGS_SHOWN]) for state in states]
    return [
        *map(record.get, _PLAIN_COLUMNS),
        *feelings,
        " | ".join(record.get("warnings", ())),
        record["error"],
    ]


def _cell(value: object) -> object:
    """Spreadsheets run text that starts like a formula, and some split cells at semicolons despite quotes."""
    if not isinstance(value, str):
        return value
    return re.sub(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""", r"\1'", re.sub(r"[\x00-\x1f]", " ", value))
