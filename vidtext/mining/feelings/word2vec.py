"""Trains the vec model's word vectors. They are cached by the text that they come from."""

import hashlib
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress

from vidtext.core.errors import require
from vidtext.core.files import atomically, cache_folder, writing
from vidtext.feelings.word_vectors import FILE, WordVectors
from vidtext.mining.lemmas import frequency
from vidtext.models.trained_file import ARCHIVE_DAMAGE

# One worker, because several give other vectors on every run.
SETTINGS = {
    "sg": 1,
    "vector_size": 96,
    "window": 6,
    "sample": 1e-4,
    "epochs": 2,
    "min_count": 12,
    "workers": 1,
}


def train_vectors(texts: Iterable[str]) -> WordVectors:
    """Vectors for the words that are base forms in WordNet."""
    # The file has no name, so even a killed run leaves nothing.
    with writing(tempfile.gettempdir()), tempfile.TemporaryFile() as corpus:
        for text in texts:
            corpus.write(" ".join(re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower())).encode() + b"\n")
        corpus.seek(0)
        digest = hashlib.file_digest(corpus, lambda: hashlib.sha256(repr(SETTINGS).encode()))
        folder = cache_folder("word-vectors", digest.hexdigest())
        with suppress(OSError, *ARCHIVE_DAMAGE):
            return WordVectors.load(folder)
        gensim = require("gensim.models.word2vec", extra="mine")
        trained = gensim.Word2Vec(gensim.LineSentence(corpus), **SETTINGS).wv
    words = [word for word in trained.index_to_key if any(frequency(word, part) >= 0 for part in "anv")]
    with atomically(folder / FILE) as path:
        # All vectors share one large component, which says only that a word is a word.
        WordVectors.of(words, trained[words] - trained.vectors.mean(axis=0)).save(path)
    return WordVectors.load(folder)
