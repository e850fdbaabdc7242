"""The text files that `annotate --captions` writes: one for each clip, with its sentence."""

import errno
import logging
from pathlib import Path

from vidtext.collection.export.written_files import WrittenFiles
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.records import Record, clips_folder, read_records
from vidtext.core.errors import InputError
from vidtext.core.files import atomically

log = logging.getLogger(__name__)

_BAD_NAME_ON_WINDOWS = (3, 123, 206)  # it gives any of these for a name or a path that is too long


def check(annotations: Path, folder: Path) -> None:
    """Call it before the records change."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder, so it cannot hold the captions")
    if folder.is_dir() and annotations.is_file():
        records = (record for record in read_records(annotations) if record["sentence"])
        captions = ((_caption_path(annotations, record, folder), [record["sentence"].encode()]) for record in records)
        WrittenFiles.by_annotate(annotations).claim(captions)


def write(annotations: Path, folder: Path) -> str:
    """FOLDER/a/b.txt for the clip a/b.mp4, unless it is gone."""
    captions, written = _captions(annotations, folder), WrittenFiles.by_annotate(annotations)
    written.claim((target, [sentence.encode()]) for target, sentence in captions.items() if sentence)
    count, kept, faults = 0, [], []
    for target, sentence in captions.items():
        try:
            if _write_caption(written, target, sentence.encode() if sentence else None):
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
    return f"{count} captions in {folder}"


def _captions(annotations: Path, folder: Path) -> dict[Path, str | None]:
    captions: dict[Path, str | None] = {}
    with RecordIndex(annotations) as index:
        videos = ClipFiles(index)
        for record in read_records(annotations):
            if (fault := videos.find(record).fault()) == Fault.MISSING:
                continue
            target, sentence = _caption_path(annotations, record, folder), record["sentence"]
            if fault and sentence:
                log.warning("no caption for %s", fault.explained(record["path"]))
            if captions.get(target) is None:
                captions[target] = None if fault else sentence
            elif sentence:
                log.warning("%s gets no caption: %s is that of a clip with the same stem", record["path"], target)
    return captions


def _caption_path(annotations: Path, record: Record, folder: Path) -> Path:
    clip = Path(record["path"])
    outside = clip.is_absolute() or ".." in clip.parts
    if outside and folder.resolve() != clips_folder(annotations, record):
        clip = Path(*(part for part in clip.parts if part not in (clip.anchor, "..")))
    return folder / clip.with_suffix(".txt")


def _write_caption(written: WrittenFiles, target: Path, text: bytes | None) -> bool:
    if text and target.is_file() and target.stat().st_size == len(text) and target.read_bytes() == text:
        return True
    if target.is_dir() or not written.may_replace(target):
        return False
    if text:
        with atomically(target) as scratch:
            scratch.write_bytes(text)
    else:  # the clip has changed, and now has no sentence
        target.unlink(missing_ok=True)
    return True
