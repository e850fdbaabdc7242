"""A folder of mined knowledge. Each part is read when it is first needed."""

import json
import os
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import vidtext_weights

from vidtext.core.errors import ModelError
from vidtext.knowledge.captions import CaptionIndex
from vidtext.knowledge.clauses import ClauseTable
from vidtext.knowledge.compute_gate import FILE as COMPUTE_GATE_FILE
from vidtext.knowledge.compute_gate import ComputeGate
from vidtext.knowledge.fitted import FittedWeights
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.ngrams import KenlmModel, NgramModel
from vidtext.knowledge.svo import SvoModel, SvoTables
from vidtext.knowledge.usage import Usage
from vidtext.knowledge.vectors import MOTION_FILE, LabelVectors
from vidtext.knowledge.word_model import FILE as WORD_MODEL_FILE
from vidtext.knowledge.word_model import WordModel

DEFAULT_FOLDER = Path(vidtext_weights.__file__).parent
FORMAT = "vidtext-knowledge"
FORMAT_VERSION = 1

Part = TypeVar("Part")


def own_or_shipped(folder: Path, name: str) -> Path:
    """A fitted file. Mining makes none, so the shipped one serves any folder that lacks it."""
    return (folder if (folder / name).exists() else DEFAULT_FOLDER) / name


class Knowledge:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = DEFAULT_FOLDER if folder is None else Path(folder)
        if not (self.folder / "manifest.json").is_file():
            raise ModelError(f"{self.folder}: not a knowledge folder (no manifest.json); `vidtext mine` makes one")
        self.manifest: dict[str, Any] = self.read(lambda path: dict(json.loads((path / "manifest.json").read_bytes())))
        if self.manifest.get("format") != FORMAT:
            raise ModelError(
                f"{self.folder}: its manifest.json is not vidtext's; `vidtext mine` makes a knowledge folder"
            )
        if (version := self.manifest.get("version")) != FORMAT_VERSION:
            raise ModelError(
                f"{self.folder}: has format {version}, but this vidtext reads {FORMAT_VERSION}; upgrade vidtext"
            )

    def read(self, load: Callable[[Path], Part]) -> Part:
        try:
            return load(self.folder)
        except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile, zlib.error) as error:
            raise ModelError(f"{self.folder}: damaged knowledge ({error}); mine it again") from error

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.read(Lexicon.load)

    @cached_property
    def svo(self) -> SvoModel:
        return SvoModel(self.lexicon, self.read(SvoTables.load))

    @cached_property
    def usage(self) -> Usage:
        return self.read(Usage.load)

    @cached_property
    def ngrams(self) -> NgramModel | KenlmModel:
        own = [path for name in ("ngrams.binary", "ngrams.arpa") if (path := self.folder / name).exists()]
        return KenlmModel(own[0]) if own else self.read(NgramModel.load)

    @cached_property
    def clauses(self) -> ClauseTable:
        return self.read(ClauseTable.load)

    @cached_property
    def captions(self) -> CaptionIndex | None:
        return self.read(CaptionIndex.load)

    @cached_property
    def vectors(self) -> LabelVectors:
        return self.read(LabelVectors.load)

    @cached_property
    def motion_vectors(self) -> LabelVectors:
        """A folder that was mined before there were these borrows the shipped ones for its own phrases."""
        if (self.folder / MOTION_FILE).exists():
            return self.read(lambda folder: LabelVectors.load(folder, MOTION_FILE))
        return LabelVectors.load(DEFAULT_FOLDER, MOTION_FILE).only(set(self.vectors.labels))

    @cached_property
    def fitted(self) -> FittedWeights:
        """The shipped weights serve any folder that has none of its own."""
        return self.read(FittedWeights.load) if FittedWeights.is_in(self.folder) else FittedWeights.load(DEFAULT_FOLDER)

    @cached_property
    def word_model(self) -> WordModel:
        return self.read(lambda folder: WordModel.load(own_or_shipped(folder, WORD_MODEL_FILE)))

    @cached_property
    def compute_gate(self) -> ComputeGate:
        return self.read(lambda folder: ComputeGate.load(own_or_shipped(folder, COMPUTE_GATE_FILE)))
