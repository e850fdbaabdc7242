"""Whatever damages a file that mining has cached, the result is the same."""

import numpy as np
import pytest

from vidtext.mining.feelings.language_model import LanguageModel
from vidtext.mining.feelings.word2vec import train_vectors
from vidtext.mining.parsing import map_parsed


def parse():
    texts = ["A man rides a horse.", "Two dogs chase a ball in the park."]
    return list(map_parsed(texts, lambda docs: [(word.lemma_, word.dep_) for doc in docs for word in doc]))


def train():
    return train_vectors(["an angry fight", "a calm sleep"] * 20).steps.tolist()


class Unasked(LanguageModel):
    def __init__(self):
        self.progress = False

    def _run(self, prompts):
        return np.array([np.random.default_rng(list(text.encode())).normal(size=2304) for text in prompts], np.float16)


def ask():
    return Unasked().read([f"prompt {number}" for number in range(6)]).tobytes()


def damaged(data):
    yield from (b"", data[: len(data) // 2], bytes(len(data)))
    for start in range(0, len(data), len(data) // 23):
        yield data[:start] + bytes(len(data[start : start + 40])) + data[start + 40 :]
        yield data[:start] + bytes([data[start] ^ 4]) + data[start + 1 :]


@pytest.mark.parametrize("work", [parse, train, ask])
def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch, work):
    monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path))
    right = work()
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    written = file.stat().st_mtime_ns
    assert (work(), file.stat().st_mtime_ns) == (right, written)
    for data in damaged(file.read_bytes()):
        file.write_bytes(data)
        assert work() == right
