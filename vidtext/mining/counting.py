"""Counts the clauses, words and n-grams of corpora."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from vidtext.knowledge.ngrams import END, START, tokenize
from vidtext.mining.clauses import Clause, extract_clauses
from vidtext.mining.corpus import read_lines
from vidtext.mining.parsing import map_parsed
from vidtext.mining.sentences import read_sentences


@dataclass
class Counts:
    sentences: int = 0
    clauses: Counter[Clause] = field(default_factory=Counter)
    ngrams: Counter[tuple[str, ...]] = field(default_factory=Counter)  # trigrams, and each sentence's opening

    def add(self, other: "Counts") -> None:
        self.sentences += other.sentences
        self.clauses.update(other.clauses)
        self.ngrams.update(other.ngrams)


def count_corpora(corpora: Sequence[Path], *, progress: bool = False) -> Counts:
    total = Counts()
    sentences = itertools.chain.from_iterable(map(read_sentences, corpora))
    with tqdm(desc="parsing", unit=" sentences", disable=None if progress else True) as bar:
        for counts in map_parsed(sentences, _count_chunk):
            total.add(counts)
            bar.update(counts.sentences)
    return total


def _count_chunk(docs: list[Any]) -> Counts:
    counts = Counts(sentences=len(docs))
    for doc in docs:
        counts.clauses.update(extract_clauses(doc))
        words = [START, *tokenize(doc.text), END]
        counts.ngrams.update([tuple(words[:2]), *zip(words, words[1:], words[2:], strict=False)])
    return counts


def count_words(corpora: Sequence[Path]) -> Counter[str]:
    """How often each word is used, with no parse."""
    words: Counter[str] = Counter()
    for corpus in corpora:
        for line in read_lines(corpus):
            words.update(tokenize(line))
    return words
