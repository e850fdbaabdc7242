"""Judges sentences by people's captions: whether some caption entails them, and whether they tell clips apart."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from scripts.planner_fitting.captions import stem
from vidtext.evaluation.captions import FUNCTION_WORDS, plain
from vidtext.models.vector_cache import cached_vectors

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
BATCH = 64
LINE_UP = 400  # the clips among which a sentence must pick its own


def entailed(
    sentences: Sequence[str], captions: Sequence[Sequence[str]], *, most_captions: int | None = None, model: str = MODEL
) -> np.ndarray:
    """Whether an NLI model finds, with a probability over 0.5, that one of its captions entails each sentence.

    Captions are tried by how many words they share with the sentence, and `most_captions` stops that early.
    """
    premises = [
        _likeliest_premises(sentence, texts)[:most_captions]
        for sentence, texts in zip(sentences, captions, strict=True)
    ]
    verdicts = np.zeros(len(sentences), bool)
    for turn in range(max(map(len, premises), default=0)):
        rows = [row for row, texts in enumerate(premises) if turn < len(texts) and not verdicts[row]]
        pairs = [f"{premises[row][turn]}\n{plain(sentences[row])}" for row in rows]
        found = cached_vectors(
            model.replace("/", "--"), pairs, lambda new: _probabilities(new, model), batch_size=BATCH
        )
        verdicts[rows] = found.ravel() > 0.5
    return verdicts


class LineUp:
    """Some clips' captions, each clip's as one tf-idf vector of stems."""

    def __init__(self, captions: Sequence[Sequence[str]], size: int = LINE_UP) -> None:
        self._size = size
        self._vectorizer = TfidfVectorizer(analyzer=content_stems)
        self._clips = self._vectorizer.fit_transform(map(" ".join, captions)).T.tocsr()

    def picks(self, sentences: Sequence[str], clips: Sequence[int]) -> np.ndarray:
        """The chance that each sentence is nearest to its own clip, in a random line-up that includes that clip."""
        cosines = (self._vectorizer.transform(sentences) @ self._clips).toarray()
        ahead, others = (cosines >= cosines[np.arange(len(clips)), clips, None]).sum(axis=1) - 1, cosines.shape[1] - 1
        absent = np.arange(others)  # the chance that the line-up lacks one more of the clips that are ahead
        return np.append(1, np.cumprod((1 - (self._size - 1) / (others - absent)).clip(0)))[ahead]


@cache
def content_stems(text: str) -> list[str]:
    return [stem(word) for word in plain(text).split() if word not in FUNCTION_WORDS]


def _likeliest_premises(sentence: str, captions: Sequence[str]) -> list[str]:
    wanted = set(content_stems(sentence))
    ranked = sorted(captions, key=lambda text: (-len(wanted.intersection(content_stems(text))), len(text)))
    return list(dict.fromkeys(map(plain, ranked)))


def _probabilities(pairs: Sequence[str], name: str) -> np.ndarray:
    tokenizer, network = _loaded(name)
    premises, sentences = zip(*(pair.split("\n") for pair in pairs), strict=True)
    with torch.inference_mode():
        logits = network(**tokenizer(list(premises), list(sentences), padding=True, return_tensors="pt")).logits
    return logits.float().softmax(1)[:, [network.config.label2id["entailment"]]].numpy()


@cache
def _loaded(name: str) -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(name), AutoModelForSequenceClassification.from_pretrained(
        name, dtype=torch.bfloat16
    )
