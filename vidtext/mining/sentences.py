"""Chooses the sentences of a corpus that are worth parsing for who does what."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vidtext.mining.corpus import read_lines, split_sentences

MAX_WORDS = 40  # the parser errs too often on longer ones


class Located(NamedTuple):
    paragraph: int  # the number of blank lines before it
    line: int
    text: str


def read_sentences(path: Path) -> Iterator[str]:
    return (sentence.text for sentence in read_located_sentences(path))


def read_located_sentences(path: Path) -> Iterator[Located]:
    paragraph = 0
    for number, line in enumerate(read_lines(path, keep_blank=True)):
        paragraph += not line.strip()
        for sentence in split_sentences(line):
            if 2 <= len(sentence.split()) <= MAX_WORDS:
                yield Located(paragraph, number, sentence.lower() if sentence.isupper() else sentence)
