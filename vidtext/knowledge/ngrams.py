"""The n-gram model that ranks a triple's possible sentences."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vidtext.core.errors import ModelError, require
from vidtext.knowledge.backoff import BackoffModel, look_up, unpack

MARKERS = UNKNOWN, START, END = "<unk>", "<s>", "</s>"


def tokenize(sentence: str) -> list[str]:
    return re.findall(r"\w+(?:['-]\w+)*", sentence.lower())


@dataclass(frozen=True)
class NgramModel:
    words: list[str]  # the markers come first
    model: BackoffModel

    @classmethod
    def load(cls, folder: Path) -> "NgramModel":
        with np.load(folder / "ngrams.npz") as arrays:
            return cls(arrays["words"].tolist(), BackoffModel.from_arrays(arrays, "ngrams"))

    def save(self, folder: Path) -> None:
        arrays = self.model.to_arrays("ngrams")
        np.savez_compressed(folder / "ngrams.npz", allow_pickle=False, words=self.words, **arrays)

    @cached_property
    def _tokens(self) -> dict[str, int]:
        return {word: token for token, word in enumerate(self.words)}

    def log_probabilities(self, sentences: Sequence[str]) -> np.ndarray:
        """The natural logarithm for each whole sentence."""
        rows = [[self._tokens.get(word, 0) for word in [START, *tokenize(text), END]] for text in sentences]
        openings = self.model.log_probability(np.array([row[:2] for row in rows]))
        trigrams = np.array([row[start : start + 3] for row in rows for start in range(len(row) - 2)], dtype=int)
        owners = np.repeat(np.arange(len(rows)), [len(row) - 2 for row in rows])
        return openings + np.bincount(owners, self.model.log_probability(trigrams.reshape(-1, 3)), len(rows))

    def arpa_lines(self) -> Iterator[str]:
        """The model in the ARPA format, for other tools."""
        levels = self.model.levels
        yield "\\data\\"
        yield from (f"ngram {length}={len(level.keys)}" for length, level in enumerate(levels, start=1))
        for length, (level, longer) in enumerate(zip(levels, [*levels[1:], None], strict=True), start=1):
            yield f"\n\\{length}-grams:"
            columns = [level.log_probabilities]
            if longer:
                columns.append(look_up(longer.context_keys, longer.log_backoffs, level.keys, 0.0))
            numbers = (np.stack(columns, axis=1) / math.log(10)).tolist()
            for tokens, (probability, *backoff) in zip(unpack(level.keys, length).tolist(), numbers, strict=True):
                gram = " ".join(self.words[token] for token in tokens)
                yield "\t".join([f"{probability:.6f}", gram, *(f"{value:.6f}" for value in backoff)])
        yield "\n\\end\\"


class KenlmModel:
    """A user's own large model, as an ARPA or KenLM binary file."""

    def __init__(self, path: Path) -> None:
        kenlm = require("kenlm", extra="kenlm")
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        try:
            self._model = kenlm.Model(str(path), config)
        except OSError as error:
            raise ModelError(f"{path}: not an ARPA or KenLM model") from error

    def log_probabilities(self, sentences: Sequence[str]) -> np.ndarray:
        return np.array([self._model.score(" ".join(tokenize(text))) for text in sentences]) * math.log(10)
