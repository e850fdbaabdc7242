"""The captioned and the labelled photographs, and single frames of more captioned clips."""

import hashlib
import io
import json
import lzma
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

FOLDS = 5


@dataclass(eq=False)
class Still:
    """One photograph, or a frame from each shot of one clip."""

    archive: Path
    members: list[str]
    name: str
    source: str  # those of one video, or of one everyday action, share it
    captions: list[str] = field(default_factory=list)

    @property
    def collection(self) -> str:
        return f"stills/{self.archive.stem}"

    @property
    def fold(self) -> int:
        return fold_of(self.source)

    def files(self) -> list[bytes]:
        return [_opened(self.archive).read(member) for member in self.members]

    def images(self) -> list[np.ndarray]:
        return list(map(decoded, self.files()))


def fold_of(source: str) -> int:
    return hashlib.sha256(source.encode()).digest()[0] % FOLDS


def decoded(file: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


def read_stills(data: Path) -> list[Still]:
    folder, shots = data / "stills", defaultdict(list)
    for member in sorted(_opened(folder / "msrvtt.zip").namelist()):
        shots[member.partition("_")[0]].append(member)
    clips = json.loads(lzma.decompress((folder / "msrvtt.json.xz").read_bytes()))
    stills = [
        Still(folder / "msrvtt.zip", shots[name], name, one["source"], one["captions"]) for name, one in clips.items()
    ]
    for name, captions in json.loads((folder / "coco.json").read_bytes()).items():
        stills.append(Still(folder / "coco.zip", [f"{name}.avif"], name, name, captions))
    for member in sorted(_opened(folder / "everyday.zip").namelist()):
        stills.append(Still(folder / "everyday.zip", [member], member.removesuffix(".avif"), member.partition("/")[0]))
    return stills


@cache
def _opened(archive: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(archive)
