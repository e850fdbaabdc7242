"""Asks a masked language model to fill in a blank. Answers are cached, so an interrupted run resumes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from vidtext.core.errors import require
from vidtext.models.hub import Repository, load_hub
from vidtext.models.vector_cache import cached_vectors

MODEL = "FacebookAI/roberta-base"
BLANK = "<mask>"
MIDDLE_LAYER = 9  # of 12
PROMPTS_PER_BATCH = 96


def ask_about(situation: str, who: str) -> str:
    """Of eight wordings, this one best predicted what people report."""
    return f"{situation} {who[:1].upper()}{who[1:]} {'seem' if who == 'I' else 'seems'} very {BLANK}."


class LanguageModel:
    def __init__(self, *, progress: bool = False) -> None:
        self.progress = progress
        load_hub()
        self._torch, self._transformers = (require(name, extra="mine") for name in ("torch", "transformers"))

    def read(self, prompts: Sequence[str]) -> np.ndarray:
        """Three vectors for each prompt, side by side: the one whose product with a word's output vector is
        its logit in the blank, then a middle layer's at the blank, and that layer's mean."""
        name = MODEL.replace("/", "-")
        return cached_vectors(name, prompts, self._run, batch_size=PROMPTS_PER_BATCH, progress=self.progress)

    def output_layer(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words' output vectors and biases, and which words the model has as one piece.

        A word of several pieces gets their mean, which is only a starting point for training.
        """
        layer = self._model.lm_head.decoder
        vectors, biases = layer.weight.detach().float().numpy(), layer.bias.detach().float().numpy()
        pieces = self._tokenizer([f" {word}" for word in words], add_special_tokens=False).input_ids
        return (
            np.array([vectors[ids].mean(axis=0) for ids in pieces]),
            np.array([biases[ids].mean() for ids in pieces]),
            np.array([len(ids) == 1 for ids in pieces]),
        )

    def _run(self, prompts: Sequence[str]) -> np.ndarray:
        torch, inputs = self._torch, self._tokenizer(list(prompts), padding=True, return_tensors="pt")
        blanks = (inputs.input_ids == self._tokenizer.mask_token_id).int().argmax(dim=1)
        head = self._model.lm_head
        with torch.inference_mode():
            layers = self._model.roberta(**inputs, output_hidden_states=True).hidden_states
            rows, present = torch.arange(len(prompts)), inputs.attention_mask[..., None]
            last = head.layer_norm(torch.nn.functional.gelu(head.dense(layers[-1][rows, blanks])))
            middle = layers[MIDDLE_LAYER].float()
            mean = (middle * present).sum(dim=1) / present.sum(dim=1)
            return torch.cat([last, middle[rows, blanks], mean], dim=1).half().numpy()

    @cached_property
    def _tokenizer(self) -> Any:
        return self._transformers.AutoTokenizer.from_pretrained(Repository(MODEL).snapshot())

    @cached_property
    def _model(self) -> Any:
        torch = self._torch
        dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        return self._transformers.AutoModelForMaskedLM.from_pretrained(Repository(MODEL).snapshot(), dtype=dtype).eval()
