"""CSV and caption files, made from an annotation file. They replace only what vidtext wrote itself."""

import csv
import hashlib
import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path

from vidtext.annotation.recipe import file_sha256
from vidtext.annotation.records import Record, clips_folder, read_records
from vidtext.errors import InputError
from vidtext.files import atomically

log = logging.getLogger(__name__)

_CLIP_COLUMNS = ("path", "video_id", "title", "duration_seconds")
_PLAIN_COLUMNS = (*_CLIP_COLUMNS, "sentence", "subject", "verb", "preposition", "object", "confidence")
COLUMNS = (*_PLAIN_COLUMNS, "subject_feels", "object_feels", "warnings", "error")
_FEELINGS_SHOWN = 3


class Exports:
    """A hidden file beside the annotations has each export's digest, which tells it from the user's work."""

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self._annotations = Path(annotations)
        self._receipts = self._annotations.parent / f".{self._annotations.name}.exports"
        self._written = set(self._receipts.read_text().split()) if self._receipts.is_file() else set()

    def check_csv(self, target: Path) -> None:
        if target.resolve() == self._annotations.resolve():
            raise InputError(f"{target} cannot hold both the JSON Lines and the CSV")
        if not self._may_replace(target):
            raise InputError(f"{target} exists, and is not as vidtext left it; move it, or choose another name")

    def write_csv(self, target: Path) -> None:
        with atomically(target) as scratch:
            # Excel takes a file for UTF-8 only if it has a byte-order mark.
            with scratch.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
                writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
                writer.writerow(COLUMNS)
                writer.writerows(map(_cell, _row(record)) for record in read_records(self._annotations))
            self.check_csv(target)
            self._note([_receipt(target, file_sha256(scratch))])

    def write_captions(self, folder: Path) -> int:
        """FOLDER/a/b.txt for the clip a/b.mp4. Returns how many clips have their sentence there."""
        captions: dict[Path, bytes | None] = {}
        for record in read_records(self._annotations):
            target = self._caption_path(record, folder)
            if captions.get(target) is None:
                captions[target] = record["sentence"] and record["sentence"].encode()
            elif record["sentence"]:
                log.warning("%s gets no caption: %s is that of a clip with the same stem", record["path"], target)
        self._note(_receipt(path, hashlib.sha256(text).hexdigest()) for path, text in captions.items() if text)
        kept = [target for target, text in captions.items() if not self._write_caption(target, text) and text]
        if kept:
            log.warning("%d captions, such as %s, are not as vidtext left them, and are kept", len(kept), kept[0])
        return sum(map(bool, captions.values())) - len(kept)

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
        new = set(receipts) - self._written
        with self._receipts.open("a") as file:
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
