"""Scores sentences against people's captions."""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidtext.core.errors import InputError, require
from vidtext.training import read_captions
from vidtext.video import find_clips

FUNCTION_WORDS = {
    "a", "an", "the", "is", "are", "was", "were", "be", "being", "and", "or", "of", "in", "on", "at", "to", "with",
    "into", "onto", "from", "for", "by", "up", "down", "out", "off", "over", "through", "around", "his", "her", "its",
    "their", "it", "he", "she", "they", "some", "another", "while", "as", "that",
}  # fmt: skip


class CaptionScores(NamedTuple):
    """All times 100."""

    cider: float
    bleu4: float
    unsupported: float
    cider_by_clip: list[float]

    @property
    def cider_error(self) -> float:
        """The standard error over clips."""
        return float(np.std(self.cider_by_clip) / np.sqrt(len(self.cider_by_clip)))


def read_captioned_clips(folder: Path) -> dict[Path, list[str]]:
    """The clips under a folder that its captions.json describes, by file name with or without the suffix."""
    captions = read_captions(folder / "captions.json")
    clips = find_clips(folder)
    found = {clip: texts for clip in clips if (texts := captions.get(clip.name) or captions.get(clip.stem))}
    if not found:
        raise InputError(f"{folder}: no clip is named in captions.json")
    return found


def plain(sentence: str | None) -> str:
    return " ".join(re.findall(r"\w+", (sentence or "").lower()))


def score_captions(sentences: Sequence[str | None], references: Sequence[Sequence[str]]) -> CaptionScores:
    """CIDEr-D, BLEU-4, and the share of content words, by stem, that no reference of their clip uses."""
    said = {index: [plain(sentence)] for index, sentence in enumerate(sentences)}
    truth = {index: list(map(plain, texts)) for index, texts in enumerate(references)}
    cider, by_clip = require("pycocoevalcap.cider.cider", extra="eval").Cider().compute_score(truth, said)
    with redirect_stdout(io.StringIO()):  # it prints its counts
        bleu, _ = require("pycocoevalcap.bleu.bleu", extra="eval").Bleu(4).compute_score(truth, said)
    return CaptionScores(100 * cider, 100 * bleu[3], 100 * _unsupported(said, truth), (100 * by_clip).tolist())


def _unsupported(said: Mapping[int, list[str]], truth: Mapping[int, list[str]]) -> float:
    stem = require("nltk.stem", extra="eval").PorterStemmer().stem
    verdicts = []
    for index, (sentence,) in said.items():
        used = {stem(word) for word in set(" ".join(truth[index]).split())}
        verdicts += [stem(word) not in used for word in sentence.split() if word not in FUNCTION_WORDS]
    return float(np.mean(verdicts)) if verdicts else 0.0
