"""Fits small networks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import binary_cross_entropy_with_logits

from vidtext.knowledge.fitted import Perceptron
from vidtext.planning.word_features import Columns

RATE = 0.01
TEMPERATURE = 0.06  # the reward that a ranker gives up for each unit of entropy, so that near rivals keep some share


def minimise(loss: Callable[[], torch.Tensor], parameters: Sequence[torch.Tensor], steps: int) -> None:
    fitted = [one.requires_grad_() for one in parameters]
    optimiser = torch.optim.LBFGS(fitted, max_iter=steps, history_size=20, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        (total := loss()).backward()
        return total

    optimiser.step(step)


class Sizes(NamedTuple):
    networks: int  # they are averaged
    units: int
    steps: int
    batch: int
    decay: float


def fit_probabilities(
    columns: Columns, truth: np.ndarray, weights: np.ndarray, groups: np.ndarray, sizes: Sizes
) -> Perceptron:
    """It gives the log-odds of each column of `truth`.

    Each group of rows but 0 has an intercept of its own, which is then dropped. So a collection with few captions for
    each picture teaches what makes a word likelier, but not that all words are rare.
    """
    targets, intercepts = tensor(truth), torch.zeros(groups.max() + 1, truth.shape[1])
    memberships = tensor(np.eye(len(intercepts))[groups] * (groups > 0)[:, None])

    def loss(logits: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return binary_cross_entropy_with_logits(
            logits + memberships[rows] @ intercepts, targets[rows].expand_as(logits)
        )

    return _fit_ensemble(
        list(columns), matrix(columns, list(columns)), weights, truth.shape[1], loss, sizes, [intercepts]
    )


def fit_ranker(columns: Columns, rewards: np.ndarray, weights: np.ndarray, sizes: Sizes) -> Perceptron:
    """Each column and `rewards` have a row of options for each clip. A softmax of its scores earns the most."""
    earned = tensor(rewards)

    def loss(scores: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        logs = scores.reshape(sizes.networks, len(rows), -1).log_softmax(-1)
        return (logs.exp() * (TEMPERATURE * logs - earned[rows])).sum(-1).mean()

    return _fit_ensemble(list(columns), np.stack(list(columns.values()), -1, dtype=np.float32), weights, 1, loss, sizes)


def _fit_ensemble(
    names: list[str],
    raw: np.ndarray,
    weights: np.ndarray,
    outputs: int,
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    sizes: Sizes,
    more_parameters: Sequence[torch.Tensor] = (),
) -> Perceptron:
    """The mean of some networks with one hidden layer. Rows are drawn by their weights."""
    networks, units, steps, batch, decay = sizes
    flat = raw.reshape(-1, len(names))
    mean, spread = flat.mean(axis=0, dtype=float), flat.std(axis=0, dtype=float) + 1e-3
    inputs = tensor((raw - mean) / spread)
    torch.manual_seed(0)
    first = torch.randn(networks, len(names), units) / len(names) ** 0.5
    last = torch.randn(networks, units, outputs) / units
    first_bias, last_bias = torch.zeros(networks, 1, units), torch.zeros(networks, 1, outputs)
    decayed = {"params": [one.requires_grad_() for one in (first, last)], "weight_decay": decay}
    others = {"params": [one.requires_grad_() for one in (first_bias, last_bias, *more_parameters)], "weight_decay": 0}
    optimiser = torch.optim.AdamW([decayed, others], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps, pct_start=0.1)
    for rows in torch.tensor(np.random.default_rng(0).choice(len(raw), (steps, batch), p=weights / weights.sum())):
        optimiser.zero_grad()
        loss((inputs[rows].flatten(0, -2) @ first + first_bias).relu() @ last + last_bias, rows).backward()
        optimiser.step()
        schedule.step()
    first, first_bias, last, last_bias = (one.detach().numpy() for one in (first, first_bias, last, last_bias))
    hidden = np.hstack(first)  # the standardising is folded into it
    layers = [
        (hidden / spread[:, None], first_bias.ravel() - mean / spread @ hidden),
        (np.vstack(last) / networks, last_bias.mean(axis=(0, 1))),
    ]
    return Perceptron(names, layers)


def fit_logistic(columns: Columns, names: Sequence[str], truth: ArrayLike) -> Perceptron:
    inputs = matrix(columns, names)
    spread = inputs.std(axis=0) + 1e-3
    fitted = LogisticRegression(max_iter=1000).fit(inputs / spread, truth)
    return Perceptron(names, [(fitted.coef_.T / spread[:, None], fitted.intercept_)])


def matrix(columns: Columns, names: Sequence[str]) -> np.ndarray:
    return np.column_stack([columns[name] for name in names]).astype(float)


def tensor(values: ArrayLike) -> torch.Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)
