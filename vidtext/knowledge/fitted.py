"""The numbers that scripts/fit_planner fits on labelled clips. They serve any knowledge folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vidtext.core.evidence import Embedding
from vidtext.core.quantization import quantize_rows

FILE, VECTORS_FILE = "planner.json", "planner.npz"


class Calibration(NamedTuple):
    """The log-odds that a caption uses a label are `slope` x score + `rarity` x log rank + `bias`.

    The score is the label's cosine with the picture, less `centring` times that with the mean picture.
    """

    slope: float
    centring: float
    rarity: float
    bias: float


class Retrieval(NamedTuple):
    whitening: float  # each direction of the captions' vectors is divided by its variance to this power
    sharpness: float  # a group's weight is the exponential of this times its standard score
    hub_share: float  # some groups are near every clip, and lose this share of their nearness to other clips


class VerbModel(NamedTuple):
    """A verb's log-odds in a window are `slope` x the score of its name + `prior` x its log-frequency.

    A verb that the labelled clips show often enough also has a bias, and a small correction to its name's vector.
    """

    mean_window: np.ndarray
    slope: float
    prior: float
    verbs: list[str]
    biases: np.ndarray
    corrections: np.ndarray


class WordModel(NamedTuple):
    """How much captions use a lemma: its usual use, plus its direction's dot product with the picture's."""

    lemmas: list[str]
    usual_uses: np.ndarray
    directions: np.ndarray


@dataclass(frozen=True)
class Perceptron:
    """Dense layers with ReLU between them, over named features. One layer is a linear model."""

    features: Sequence[str]
    layers: Sequence[tuple[np.ndarray, np.ndarray]]

    def __call__(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        values = np.column_stack([columns[name] for name in self.features])
        for depth, (matrix, bias) in enumerate(self.layers):
            # Not BLAS, whose threads would spin against the encoder's.
            values = np.einsum("ij,jk->ik", values.clip(0) if depth else values, matrix) + bias
        return values


class Scorers(NamedTuple):
    words: Perceptron  # the log-odds that any caption uses a word, and that a given one does
    ngrams: Perceptron  # the logit of an n-gram's mean weight in the captions
    clauses: Perceptron
    confidence: Perceptron  # the log-odds that captions use all of a clause's words


@dataclass(frozen=True)
class FittedWeights:
    mean_picture: np.ndarray
    other_pictures: np.ndarray  # of the labelled clips, about the mean, and each at any scale
    presence: np.ndarray  # a picture's dot product with all but the last, plus the last: the log-odds of somebody
    calibrations: dict[str, Calibration]  # by kind of label
    retrieval: Retrieval
    verb_model: VerbModel
    word_model: WordModel
    scorers: dict[str, Scorers]  # "with captions", and "labels only" for when there are no similar captions
    label_scorers: dict[str, Perceptron]  # the log-odds that a user's "activity" or "noun" fits

    def shows_somebody(self, pictures: Sequence[Embedding]) -> bool:
        return any((picture.vector * self.presence[:-1]).sum() + self.presence[-1] > 0 for picture in pictures)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / FILE).exists()

    @classmethod
    def load(cls, folder: Path) -> "FittedWeights":
        stored = json.loads((folder / FILE).read_bytes())
        with np.load(folder / VECTORS_FILE) as arrays:
            vectors = {name: arrays[name].astype(np.float32) for name in arrays}
        vectors["directions"] *= vectors.pop("steps")
        verb_model, word_model = (
            {name: vectors.pop(name) for name in model._fields if name in vectors} for model in (VerbModel, WordModel)
        )
        return cls(
            **vectors,
            calibrations={kind: Calibration(**numbers) for kind, numbers in stored["calibrations"].items()},
            retrieval=Retrieval(**stored["retrieval"]),
            verb_model=VerbModel(**verb_model, **stored["verb_model"]),
            word_model=WordModel(**word_model, **stored["word_model"]),
            scorers={name: Scorers(**_perceptrons(parts)) for name, parts in stored["scorers"].items()},
            label_scorers=_perceptrons(stored["label_scorers"]),
        )

    @staticmethod
    def load_means(folder: Path) -> tuple[np.ndarray, np.ndarray]:
        """The mean picture and the mean window alone, which are all that search needs."""
        with np.load(folder / VECTORS_FILE) as arrays:
            return arrays["mean_picture"].astype(np.float32), arrays["mean_window"].astype(np.float32)

    def save(self, folder: Path) -> None:
        verb_model = self.verb_model._asdict()
        fields = vars(self) | verb_model | self.word_model._asdict()
        vectors = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        halves: dict[str, Any] = {name: value.astype(np.float16) for name, value in vectors.items()}
        halves["other_pictures"] = quantize_rows(self.other_pictures)[0]
        halves["directions"], halves["steps"] = quantize_rows(self.word_model.directions)
        np.savez(folder / VECTORS_FILE, **halves)
        stored = {
            "calibrations": {kind: numbers._asdict() for kind, numbers in self.calibrations.items()},
            "retrieval": self.retrieval._asdict(),
            "verb_model": {name: value for name, value in verb_model.items() if name not in vectors},
            "word_model": {"lemmas": self.word_model.lemmas},
            "scorers": {name: scorers._asdict() for name, scorers in self.scorers.items()},
            "label_scorers": self.label_scorers,
        }
        lines = (f'"{name}": {json.dumps(value, default=_plain)}' for name, value in stored.items())
        (folder / FILE).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _perceptrons(stored: Mapping[str, Any]) -> dict[str, Perceptron]:
    return {
        name: Perceptron(one["features"], [(np.array(matrix), np.array(bias)) for matrix, bias in one["layers"]])
        for name, one in stored.items()
    }


def _plain(value: Perceptron | np.ndarray) -> Any:
    if isinstance(value, Perceptron):
        return vars(value)
    return np.reshape([float(f"{number:.6g}") for number in value.flat], value.shape).tolist()
