"""Dependency-parses a stream of texts on all cores. Parses are cached, so an interrupted run resumes."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed

from vidtext.core.errors import ModelError, require
from vidtext.core.files import atomically, cache_folder

PARSER = "en_core_web_sm"
TEXTS_PER_CHUNK = 4000

Found = TypeVar("Found")


@cache
def load_parser() -> Any:
    try:
        return require("spacy", extra="mine").load(PARSER, exclude=["ner"])
    except OSError as error:
        raise ModelError(f"the English parser is missing: run python -m spacy download {PARSER}") from error


def map_parsed(texts: Iterable[str], extract: Callable[[list[Any]], Found]) -> Iterator[Found]:
    """Yield `extract(docs)` for each chunk of the texts, in order. `extract` runs in worker processes."""
    version = load_parser().meta["version"]
    folder = cache_folder("parses", f"{PARSER}-{version}")
    remaining = iter(texts)
    chunks = iter(lambda: list(itertools.islice(remaining, TEXTS_PER_CHUNK)), [])
    first = list(itertools.islice(chunks, 2))
    workers = Parallel(n_jobs=-1 if len(first) > 1 else 1, return_as="generator")
    yield from workers(delayed(_extract_chunk)(chunk, folder, extract) for chunk in itertools.chain(first, chunks))


def _extract_chunk(texts: list[str], folder: Path, extract: Callable[[list[Any]], Found]) -> Found:
    from spacy.tokens import DocBin

    parser = load_parser()
    path = folder / f"{hashlib.sha256(repr(texts).encode()).hexdigest()}.spacy"
    try:
        docs = list(DocBin().from_disk(path).get_docs(parser.vocab))
    except (OSError, ValueError):  # absent, or damaged: the file is a zlib stream, which has a checksum
        docs = list(parser.pipe(texts, batch_size=128))
        with atomically(path) as scratch:
            DocBin(docs=docs).to_disk(scratch)
    return extract(docs)
