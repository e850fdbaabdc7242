"""Lets vidtext replace the exports that it wrote before, and nothing else."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from vidtext.core.errors import InputError
from vidtext.core.files import atomically, file_sha256, fitting_name, visible_files


class WrittenFiles:
    """A hidden list of the signatures of what vidtext wrote. A file with no signature there is the user's."""

    def __init__(self, lists: list[Path], signature: Callable[[Path, str], str]) -> None:
        """All the `lists` are read, and the first is added to. `signature` takes a file and its final name."""
        self._list, self._signature = lists[0], signature
        texts = (file.read_text(encoding="ascii", errors="replace") for file in lists if file.is_file())
        self._known = {one for text in texts for one in text.split()}

    @classmethod
    def by_export(cls, target: Path) -> Self:
        """A data set is too large to read, so it is known by its files' names, sizes and times."""
        return cls([target.with_name(fitting_name(f".{target.name}", ".exported"))], _of_sizes_and_times)

    @classmethod
    def by_annotate(cls, annotations: Path) -> Self:
        """The table and the captions are known by their contents. Lists that a renamed output left behind count too."""
        folder = annotations.parent
        left_behind = (file for file in folder.glob(".*.exports") if not os.path.lexists(folder / file.stem[1:]))
        return cls([folder / f".{annotations.name}.exports", *left_behind], _of_file_contents)

    def may_replace(self, target: Path) -> bool:
        if not os.path.lexists(target) or (target.is_dir() and not visible_files(target)):
            return True
        return self._signature(target, target.name) in self._known

    def check(self, target: Path) -> None:
        if not self.may_replace(target):
            raise InputError(f"{target} exists, and is not as vidtext left it; move it, or choose another name")

    @contextmanager
    def replacing(self, target: Path) -> Iterator[Path]:
        """As `atomically`. The signature is listed first, so that a kill leaves nothing that looks like the user's."""
        with atomically(target, refill=True) as scratch:
            yield scratch
            self.check(target)
            self._add([self._signature(scratch, target.name)])
            if scratch.is_dir() and target.is_file():
                target.unlink()

    def claim(self, contents: Iterable[tuple[Path, Iterable[bytes]]]) -> None:
        """Count a file as vidtext's if it holds just this, so that `annotate` goes on after its output was moved."""
        signatures = []
        for target, pieces in contents:
            digest = hashlib.sha256()
            for piece in pieces:
                digest.update(piece)
            signatures.append(_of_contents(digest.hexdigest(), target.name))
        self._add(signatures)

    def _add(self, signatures: Iterable[str]) -> None:
        if new := set(signatures) - self._known:
            with self._list.open("a", encoding="ascii") as file:
                file.writelines(f"\n{signature}" for signature in sorted(new))
            self._known |= new


def _of_sizes_and_times(path: Path, _: str) -> str:
    statuses = ((file, file.lstat()) for file in (sorted(visible_files(path)) if path.is_dir() else [path]))
    lines = (f"{file.relative_to(path)}/{status.st_size}/{status.st_mtime_ns}\n" for file, status in statuses)
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()[:32]


def _of_file_contents(path: Path, name: str) -> str:
    return _of_contents(file_sha256(path), name) if path.is_file() else ""


def _of_contents(sha256: str, name: str) -> str:
    return hashlib.sha256(os.fsencode(f"{name}/{sha256}")).hexdigest()[:24]
