"""Counts the clauses, words and n-grams of corpora."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from vidtext.knowledge.ngrams import END, START, tokenize
from vidtext.mining.clauses import ParsedClause, extract_clauses
from vidtext.mining.corpus import read_lines
from vidtext.mining.parsing import map_parsed

PASSAGE_SENTENCES = 100


@dataclass
class Counts:
    sentences: int = 0
    clauses: Counter[ParsedClause] = field(default_factory=Counter)
    ngrams: Counter[tuple[str, ...]] = field(default_factory=Counter)  # trigrams, and each sentence's opening

    def add(self, other: "Counts") -> None:
        self.sentences += other.sentences
        self.clauses.update(other.clauses)
        self.ngrams.update(other.ngrams)


def count_sentences(sentences: Iterable[str], *, progress: bool = False) -> Counts:
    total = Counts()
    with tqdm(desc="parsing", unit=" sentences", disable=None if progress else True) as bar:
        for counts in map_parsed(sentences, _count_chunk):
            total.add(counts)
            bar.update(counts.sentences)
    return total


def _count_chunk(docs: list[Any]) -> Counts:
    counts = Counts(sentences=len(docs))
    for start in range(0, len(docs), PASSAGE_SENTENCES):
        # Neighbouring sentences often retell one event, so a repeat counts for less than a first mention.
        passage = Counter(clause for doc in docs[start : start + PASSAGE_SENTENCES] for clause in extract_clauses(doc))
        seen: Counter[tuple[str | None, ...]] = Counter()
        for clause, count in passage.items():
            earlier = seen[clause[:4]]
            seen[clause[:4]] += count
            if worth := math.isqrt(earlier + count) - math.isqrt(earlier):
                counts.clauses[clause] += worth
    for doc in docs:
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
