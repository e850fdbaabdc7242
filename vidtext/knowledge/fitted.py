"""The numbers that scripts/fit_planner fits on labelled clips. They serve any knowledge folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vidtext.core.evidence import Embedding
from vidtext.core.probability import LIKELY, SURE, sigmoid
from vidtext.knowledge.counting import counts_of

FILE, VECTORS_FILE = "scorers.json", "scorers.npz"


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
    words: Perceptron  # log-odds: that some caption implies a word, that a given one uses it, and that it implies it
    truth: Perceptron  # the log-odds that some caption entails a clause
    merit: Perceptron  # how well a clause would do as the sentence. Its softmax shares a clip out among its clauses


class Thresholds(NamedTuple):
    least_tag_probability: float
    least_setting_probability: float
    least_print: float  # the length of the printed part from which a word stands out in the picture


def presence_inputs(picture: Embedding) -> np.ndarray:
    """Its vector, and the counter's log-odds of a person and of an animal."""
    counts = counts_of(picture)
    counted = np.clip([counts.people[0], counts.animals[0]], 0.01, 0.99)
    return np.append(picture.vector, np.log(counted / (1 - counted)))


def presence_probability(pictures: Sequence[Embedding], weights: np.ndarray) -> float:
    """That a person or an animal is in view. One sure picture shows it, but a doubtful one counts only for its time."""
    each = sigmoid(np.einsum("ij,j->i", list(map(presence_inputs, pictures)), weights[:-1]) + weights[-1])
    return float(
        each.max() if each.max() >= SURE else np.average(each, weights=[one.weight + 1e-6 for one in pictures])
    )


@dataclass(frozen=True)
class FittedWeights:
    mean_picture: np.ndarray
    presence: np.ndarray  # a weight for each of `presence_inputs`, then a bias: the log-odds that somebody is in view
    print_map: np.ndarray  # from a picture's vector, about the mean, to the part of it that is due to printed words
    calibrations: dict[str, Calibration]  # by kind of label
    retrieval: Retrieval
    verb_model: VerbModel
    scorers: dict[str, Scorers]  # "with captions", and "without captions" for knowledge that has no caption index
    thresholds: Thresholds
    label_scorers: dict[str, Perceptron]  # the log-odds that a user's "activity" or "noun" fits

    def printed_part(self, picture: np.ndarray) -> np.ndarray:
        """SigLIP reads, so a box marked "Blenders" looks like blending until this is taken off."""
        return np.einsum("ij,j->i", self.print_map, picture - self.mean_picture)

    def shows_somebody(self, pictures: Sequence[Embedding]) -> bool:
        return bool(pictures) and presence_probability(pictures, self.presence) > LIKELY

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / FILE).exists()

    @classmethod
    def load(cls, folder: Path) -> "FittedWeights":
        stored = json.loads((folder / FILE).read_bytes())
        with np.load(folder / VECTORS_FILE) as arrays:
            vectors = {name: arrays[name].astype(np.float32) for name in arrays}
        return cls(
            vectors.pop("mean_picture"),
            vectors.pop("presence"),
            vectors.pop("print_map"),
            {kind: Calibration(**numbers) for kind, numbers in stored["calibrations"].items()},
            Retrieval(**stored["retrieval"]),
            VerbModel(**vectors, **stored["verb_model"]),
            {name: Scorers(**_perceptrons(parts)) for name, parts in stored["scorers"].items()},
            Thresholds(**stored["thresholds"]),
            _perceptrons(stored["label_scorers"]),
        )

    @staticmethod
    def load_means(folder: Path) -> tuple[np.ndarray, np.ndarray]:
        """The mean picture and the mean window alone, which are all that search needs."""
        with np.load(folder / VECTORS_FILE) as arrays:
            return arrays["mean_picture"].astype(np.float32), arrays["mean_window"].astype(np.float32)

    def save(self, folder: Path) -> None:
        verb_model = self.verb_model._asdict()
        arrays = {name: one for name, one in (vars(self) | verb_model).items() if isinstance(one, np.ndarray)}
        np.savez(
            folder / VECTORS_FILE, allow_pickle=False, **{name: one.astype(np.float16) for name, one in arrays.items()}
        )
        stored = {
            "calibrations": {kind: numbers._asdict() for kind, numbers in self.calibrations.items()},
            "retrieval": self.retrieval._asdict(),
            "verb_model": {name: value for name, value in verb_model.items() if name not in arrays},
            "scorers": {name: scorers._asdict() for name, scorers in self.scorers.items()},
            "thresholds": self.thresholds._asdict(),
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
