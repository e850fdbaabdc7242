"""Fits small networks with L-BFGS."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from vidtext.knowledge.fitted import Perceptron
from vidtext.planning.learnt.word_features import Columns


def minimise(loss: Callable[[], torch.Tensor], parameters: Sequence[torch.Tensor], steps: int) -> None:
    fitted = [one.requires_grad_() for one in parameters]
    optimiser = torch.optim.LBFGS(fitted, max_iter=steps, history_size=20, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        (total := loss()).backward()
        return total

    optimiser.step(step)


def fit_perceptron(
    columns: Sequence[Columns],
    without: Collection[str],
    units: Sequence[int],
    loss: Callable[[torch.Tensor], torch.Tensor],
    decay: float,
    steps: int,
    seed: int = 0,
) -> Perceptron:
    """It is fitted on standardised inputs, and the standardising is then folded into its first layer."""
    names = [name for name in columns[0] if name not in without]
    raw = np.vstack([matrix(one, names) for one in columns])
    mean, spread = raw.mean(axis=0), raw.std(axis=0) + 1e-3
    inputs = tensor((raw - mean) / spread)
    torch.manual_seed(seed)
    layers = torch.nn.ModuleList(torch.nn.Linear(*sizes) for sizes in pairwise([len(names), *units]))

    def total() -> torch.Tensor:
        values = inputs
        for depth, layer in enumerate(layers):
            values = layer(values.relu() if depth else values)
        return loss(values) + decay / 2 * sum(layer.weight.square().sum() for layer in layers)

    minimise(total, list(layers.parameters()), steps)
    (first, bias), *rest = [(layer.weight.detach().numpy().T, layer.bias.detach().numpy()) for layer in layers]
    return Perceptron(names, [(first / spread[:, None], bias - mean / spread @ first), *rest])


def averaged(networks: Sequence[Perceptron]) -> Perceptron:
    """Networks with one hidden layer, side by side."""
    (firsts, first_biases), (lasts, last_biases) = (
        zip(*layer, strict=True) for layer in zip(*(one.layers for one in networks), strict=True)
    )
    hidden = np.hstack(firsts), np.concatenate(first_biases)
    return Perceptron(networks[0].features, [hidden, (np.vstack(lasts) / len(networks), np.mean(last_biases, axis=0))])


def fit_logistic(columns: Sequence[Columns], names: Sequence[str], truth: ArrayLike) -> Perceptron:
    inputs = np.vstack([matrix(one, names) for one in columns])
    spread = inputs.std(axis=0) + 1e-3
    fitted = LogisticRegression(max_iter=1000).fit(inputs / spread, truth)
    return Perceptron(names, [(fitted.coef_.T / spread[:, None], fitted.intercept_)])


def matrix(columns: Columns, names: Sequence[str]) -> np.ndarray:
    return np.column_stack([columns[name] for name in names]).astype(float)


def tensor(values: ArrayLike) -> torch.Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)
