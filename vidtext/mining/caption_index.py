"""Groups a corpus's captions by clip or by topic, and keeps each group's vector and statistics."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import MiniBatchKMeans

from vidtext.knowledge.captions import CaptionIndex, SparseRows
from vidtext.knowledge.clauses import ClauseTable
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.ngrams import tokenize
from vidtext.knowledge.vectors import LabelVectors
from vidtext.mining.caption_clauses import CaptionClause, caption_clauses
from vidtext.mining.caption_vectors import bags, fit_lemma_vectors
from vidtext.mining.clause_table import MAX_ROWS, ClauseTableBuilder
from vidtext.mining.parsing import map_parsed
from vidtext.mining.sentences import read_located_sentences, read_sentences
from vidtext.models.siglip import unit

MAX_CAPTIONS = 1_000_000  # shared evenly among the files
MAX_CAPTIONS_OF_A_CLIP, MAX_CLIPS = 100, 20_000
MAX_TOPICS, CAPTIONS_OF_A_TOPIC = 5000, 20
MAX_LEMMAS, MAX_TERMS_OF_A_GROUP = 10_000, 300
LARGE_CORPUS = 20_000  # captions. In one this large, what fewer than MIN_SOURCES say is mostly a slip
MIN_SOURCES = 3


class Caption(NamedTuple):
    words: list[str]
    clauses: list[CaptionClause]


def read_captions(corpora: Sequence[Path]) -> tuple[list[list[Caption]], list[Caption]]:
    """The clips, which blank lines set apart, and the lone captions that say who does what."""
    clips: list[list[Caption]] = []
    lone: list[Caption] = []
    for path in corpora:
        parsed = itertools.chain.from_iterable(map_parsed(read_sentences(path), caption_clauses))
        paragraphs: dict[int, list[Caption]] = defaultdict(list)
        lines: dict[int, set[int]] = defaultdict(set)
        located = zip(read_located_sentences(path), parsed, strict=True)
        for count, ((paragraph, line, text), clauses) in enumerate(located):
            if count < MAX_CAPTIONS // min(len(corpora), 5):
                paragraphs[paragraph].append(Caption(tokenize(text), clauses))
                lines[paragraph].add(line)
        for paragraph, captions in paragraphs.items():
            if len(paragraphs) > 1 and 1 < len(lines[paragraph]) <= MAX_CAPTIONS_OF_A_CLIP and len(clips) < MAX_CLIPS:
                clips.append(captions)
            else:
                lone += (caption for caption in captions if any(clause.action for clause in caption.clauses))
    return clips, lone


def build_caption_tables(
    clips: list[list[Caption]], lone: list[Caption], lexicon: Lexicon, labels: LabelVectors, *, progress: bool = False
) -> tuple[ClauseTable, CaptionIndex]:
    in_clips = [caption for clip in clips for caption in clip]
    captions = in_clips + lone
    min_sources = MIN_SOURCES if len(captions) >= LARGE_CORPUS else 1
    sources = ([clause for caption in source for clause in caption.clauses] for source in [*clips, *zip(lone)])
    builder = ClauseTableBuilder(sources, lexicon, min_sources)

    uses = Counter(lemma for caption in captions for lemma in dict.fromkeys(map(lexicon.lemma, caption.words)))
    lemmas = {lemma: number for number, (lemma, _) in enumerate(uses.most_common(MAX_LEMMAS))}
    sample = in_clips if len(in_clips) >= min(len(lone), LARGE_CORPUS) else captions
    basis, lemma_vectors = fit_lemma_vectors([one.words for one in sample], labels, lemmas, lexicon, progress=progress)
    bagged = bags([caption.words for caption in captions], lemmas, lexicon)
    topics = _topics(bagged[len(in_clips) :] @ lemma_vectors)
    owners = np.concatenate([np.repeat(np.arange(len(clips)), list(map(len, clips))), len(clips) + topics]).astype(int)
    means = csr_array((1 / np.bincount(owners)[owners], (owners, np.arange(len(owners)))), dtype=np.float32)

    numbered = [builder.number(caption.clauses) for caption in captions]
    by_caption = {
        "lemmas": bagged.sign(),
        **{name: _matrix(dict.fromkeys(getattr(one, name), 1.0) for one in numbered) for name in numbered[0]._fields},
    }
    index = CaptionIndex(
        len(clips),
        basis,
        (means @ bagged) @ lemma_vectors,
        lemmas,
        np.array([uses[lemma] / len(captions) for lemma in lemmas], np.float32),
        {name: _compressed(means @ matrix) for name, matrix in by_caption.items()},
    )
    return builder.table(), index


def _topics(vectors: np.ndarray) -> np.ndarray:
    """Each lone caption's cluster, numbered from 0 with no gaps."""
    if len(vectors) <= MAX_TOPICS // CAPTIONS_OF_A_TOPIC:
        return np.arange(len(vectors))
    count = min(MAX_TOPICS, max(len(vectors) // CAPTIONS_OF_A_TOPIC, MAX_TOPICS // CAPTIONS_OF_A_TOPIC))
    means = MiniBatchKMeans(count, init="random", n_init=1, batch_size=20_000, max_iter=2, random_state=0)
    return np.unique(means.fit_predict(unit(vectors + 1e-9)), return_inverse=True)[1]


def _matrix(rows: Iterator[dict[int, float]]) -> csr_array:
    columns, values, starts = list[int](), list[float](), [0]
    for row in rows:
        columns += row
        values += row.values()
        starts.append(len(columns))
    return csr_array((np.array(values, np.float32), np.array(columns, int), starts), shape=(len(starts) - 1, MAX_ROWS))


def _compressed(matrix: csr_array) -> SparseRows:
    """Each row keeps its largest shares."""
    spans = itertools.pairwise(matrix.indptr)
    kept = [start + np.argsort(-matrix.data[start:stop], kind="stable")[:MAX_TERMS_OF_A_GROUP] for start, stop in spans]
    places = np.concatenate(kept)
    roots = np.round(255 * np.sqrt(matrix.data[places].clip(0, 1))).astype(np.uint8)
    return SparseRows(np.cumsum([0, *map(len, kept)]), matrix.indices[places].astype(np.uint16), roots)
