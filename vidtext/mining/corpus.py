"""Finds corpus files and streams their text."""

import gzip
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vidtext.core.errors import InputError

OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
MAX_LINE_CHARACTERS = 8_000_000  # a long novel on one line has 4 million; a longer line comes in pieces
SENTENCE_END = re.compile(r"(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)(?:(?<=[.!?])|(?<=[.!?][\"”'\u2019]))\s+")


def find_corpora(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those under the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        inside = (file for file in path.rglob("*") if file.is_file() and not file.name.startswith("."))
        for file in sorted(inside) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def read_lines(path: Path, *, keep_blank: bool = False) -> Iterator[str]:
    """The lines of a plain, gz or xz file. A line is a caption, a table row or a whole document."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE_CHARACTERS):
                if keep_blank or line.strip():
                    yield line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def split_sentences(line: str) -> list[str]:
    return [" ".join(sentence.split()) for sentence in SENTENCE_END.split(line) if sentence.strip()]
