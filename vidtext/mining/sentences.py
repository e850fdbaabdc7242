"""Chooses the sentences of a corpus that are worth parsing for who does what."""

from collections.abc import Iterator
from pathlib import Path

from vidtext.mining.corpus import read_lines, split_sentences

MAX_WORDS = 40  # the parser errs too often on longer ones


def read_sentences(path: Path) -> Iterator[str]:
    return (sentence for _, sentence in read_paragraph_sentences(path))


def read_paragraph_sentences(path: Path) -> Iterator[tuple[int, str]]:
    """Each sentence with the number of blank lines before it."""
    paragraph = 0
    for line in read_lines(path, keep_blank=True):
        paragraph += not line.strip()
        for sentence in split_sentences(line):
            if 2 <= len(sentence.split()) <= MAX_WORDS:
                yield paragraph, sentence.lower() if sentence.isupper() else sentence
