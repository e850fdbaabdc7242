"""Keeps the table and the captions from replacing a file that vidtext did not write itself."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from vidtext.core.errors import InputError
from vidtext.core.files import atomically, file_sha256


class Receipts:
    """A hidden file beside the annotations has each export's digest, which tells it from the user's work.

    That file stays behind when the annotations are renamed or moved. So the digests that a renamed output left
    count too, and so does any file that holds just what the records say. Call the checks before the records change.
    """

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self.annotations = Path(annotations)
        folder = self.annotations.parent
        self._file = folder / f".{self.annotations.name}.exports"
        self._written = {
            receipt
            for file in folder.glob(".*.exports")
            if file.is_file() and (file == self._file or not os.path.lexists(folder / file.stem[1:]))
            for receipt in file.read_text(encoding="ascii", errors="replace").split()
        }

    def check_file(self, target: Path, content: Iterable[bytes]) -> None:
        """For a format of one file. `content` is what the records give now; it is read only if need be."""
        if not self.may_replace(target) and target.is_file() and self.annotations.is_file():
            digest = hashlib.sha256()
            for piece in content:
                digest.update(piece)
            if digest.hexdigest() == file_sha256(target):
                self.add([(target, digest.hexdigest())])
        if not self.may_replace(target):
            raise InputError(f"{target} exists, and is not as vidtext left it; move it, or choose another name")

    def write_file(self, target: Path, content: Iterable[bytes]) -> None:
        """Call `check_file` first."""
        with atomically(target) as scratch:
            with scratch.open("wb") as file:
                file.writelines(content)
            self.add([(target, file_sha256(scratch))])

    def may_replace(self, target: Path) -> bool:
        if not os.path.lexists(target):
            return True
        return target.is_file() and _receipt(target, file_sha256(target)) in self._written

    def add(self, files: Iterable[tuple[Path, str]]) -> None:
        """Note each file's SHA-256 before writing it, so that a kill leaves none that looks like the user's."""
        if new := {_receipt(target, sha256) for target, sha256 in files} - self._written:
            with self._file.open("a", encoding="ascii") as file:
                file.writelines(f"\n{receipt}" for receipt in sorted(new))
            self._written |= new


def _receipt(target: Path, content_sha256: str) -> str:
    return hashlib.sha256(os.fsencode(f"{target.name}/{content_sha256}")).hexdigest()[:24]
