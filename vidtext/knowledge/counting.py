"""Counts the people, animals and vehicles in a picture, from the patch tokens that SigLIP has computed anyway."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import vidtext_weights
from numpy.lib.stride_tricks import sliding_window_view

from vidtext.core.evidence import Embedding
from vidtext.core.probability import LIKELY, sigmoid

FILE = Path(vidtext_weights.__file__).with_name("counter.npz")
# For people, animals and vehicles, it says whether there are at least 1, at least 2, and so on up to these.
LEVELS = (4, 2, 1)


class Counts(NamedTuple):
    people: np.ndarray  # the probability of at least one, of at least two, and so on
    animals: np.ndarray
    vehicles: np.ndarray
    people_estimate: float

    @property
    def likely_people(self) -> int:
        count = int(np.count_nonzero(self.people > LIKELY))
        return max(count, round(self.people_estimate)) if count == len(self.people) else count


# For a picture that comes with no counts, such as a stored one. One actor may be said of it, but not two.
UNCOUNTED = Counts(np.array([0.7, 0.3, 0.15, 0.1]), np.array([0.3, 0.05]), np.array([0.2]), 1.0)


@dataclass(frozen=True, eq=False)
class CountedPicture(Embedding):
    """A frame's SigLIP embedding, with who was counted in it."""

    _: KW_ONLY
    counts: Counts
    shot: int = 0


def counts_of(picture: Embedding) -> Counts:
    return picture.counts if isinstance(picture, CountedPicture) else UNCOUNTED


def shows_a_vehicle(pictures: Iterable[Embedding]) -> bool:
    return any(counts_of(one).vehicles[0] > LIKELY for one in pictures)


class Counter(NamedTuple):
    """A small network that `python -m scripts.fit_counter` teaches with DETR's boxes. Each layer ends in its bias."""

    patch_layer: np.ndarray
    neighbour_layer: np.ndarray  # over each patch and the eight around it
    map_layer: np.ndarray  # each patch's share of a person, of an animal and of a vehicle; and whether it is a body
    count_layer: np.ndarray

    @staticmethod
    @cache
    def load() -> "Counter":
        with np.load(FILE) as arrays:
            return Counter(*(arrays[name] for name in Counter._fields))

    def save(self) -> None:
        np.savez(FILE, allow_pickle=False, **self._asdict())

    def __call__(self, patches: np.ndarray) -> Counts:
        side = round(len(patches) ** 0.5)
        grid = _dense(patches, self.patch_layer).clip(0).reshape(side, side, -1)
        around = sliding_window_view(np.pad(grid, [(1, 1), (1, 1), (0, 0)]), (3, 3), axis=(0, 1))
        hidden = _dense(around.reshape(len(patches), -1), self.neighbour_layer).clip(0)
        maps = _dense(hidden, self.map_layer)
        totals = np.logaddexp(0, maps[:, :-1]).sum(axis=0)
        summary = np.concatenate([np.log(totals + 0.1), hidden.mean(axis=0), hidden.max(axis=0)])
        by_kind = np.split(sigmoid(_dense(summary[None], self.count_layer)[0]), np.cumsum(LEVELS[:-1]))
        people, animals, vehicles = map(np.minimum.accumulate, by_kind)
        return Counts(people, animals, vehicles, float(totals[0]))


def _dense(rows: np.ndarray, layer: np.ndarray) -> np.ndarray:
    # Not BLAS, whose threads would spin against the encoder's.
    return np.einsum("ij,kj->ik", rows, layer[:, :-1]) + layer[:, -1]
