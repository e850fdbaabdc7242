"""Chooses the sentences of a corpus that are worth parsing for who does what."""

from collections.abc import Iterator
from pathlib import Path

from vidtext.mining.corpus import read_lines, split_sentences

MAX_WORDS = 40  # the parser errs too often on longer ones


def read_sentences(path: Path) -> Iterator[str]:
    for line in read_lines(path):
        for sentence in split_sentences(line):
            if 2 <= len(sentence.split()) <= MAX_WORDS:
                yield sentence.lower() if sentence.isupper() else sentence
