"""Predicts what people would report of any situation: a small network on top of the frozen language model.

By itself, the language model expects fear everywhere and barely tells the doer from the done-to.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from vidtext.feelings.model import normalized
from vidtext.mining.feelings.language_model import LanguageModel, ask_about
from vidtext.mining.feelings.reports import Report

MAX_SITUATION_WORDS = 20
HELD_OUT_SHARE = 0.05
SMOOTHING_REPORTS = 3000
WRITTEN_SHARE = 0.25  # of the language model's own answer, which speaks for an onlooker
HIDDEN_UNITS, DROPOUT = 256, 0.3
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 6, 256, 1e-3, 0.1
SPREAD_SAMPLE = 4000
PROMPTS_PER_BLOCK = 8192


class StatePredictor:
    def __init__(self, model: LanguageModel, states: list[str]) -> None:
        self.model, self.states = model, states
        self._vectors, self._biases, self._whole = model.output_layer(states)

    def learn(self, examples: Sequence[tuple[Report, list[str]]]) -> dict[str, float]:
        """Train, and give the perplexity on held-out reports beside that of the states' plain frequencies."""
        import torch

        examples = [pair for pair in examples if len(pair[0].situation.split()) <= MAX_SITUATION_WORDS]
        features = self.model.read([ask_about(report.situation, report.who) for report, _ in examples])
        columns = {state: column for column, state in enumerate(self.states)}
        counts = np.array(
            [np.bincount([columns[s] for s in found], minlength=len(columns)) for _, found in examples],
            np.float32,
        )
        order = np.random.default_rng(0).permutation(len(examples))
        held_out, training = np.split(order, [int(HELD_OUT_SHARE * len(order))])
        self._mean, self._spread = (
            features.mean(axis=0, dtype=np.float32),
            features[training[:SPREAD_SAMPLE]].std(axis=0, dtype=np.float32) + 1e-3,
        )
        # Each survey's bias is added to the logits, so the network does not learn it: hindsight favours "relieved".
        _, surveys = np.unique([report.hindsight or "" for report, _ in examples], return_inverse=True)
        overall = normalized(counts[training].sum(axis=0) + 1)
        totals = [counts[training][surveys[training] == survey].sum(axis=0) for survey in range(surveys.max() + 1)]
        survey_biases = np.log(normalized(np.array(totals) + SMOOTHING_REPORTS * overall))
        self._survey_bias = survey_biases[0]

        def loss(rows: np.ndarray) -> Any:
            logits = self._logits(features[rows]) + torch.from_numpy(survey_biases[surveys[rows]])
            targets = torch.from_numpy(counts[rows])
            return -(logits.log_softmax(dim=1) * targets).sum() / targets.sum()

        with torch.random.fork_rng():
            torch.manual_seed(0)
            self._parts = _new_network(features.shape[1], len(columns))
            batches = np.array_split(
                np.concatenate([training[torch.randperm(len(training))] for _ in range(EPOCHS)]),
                EPOCHS * len(training) // BATCH,
            )
            optimizer = torch.optim.AdamW(self._parts.parameters(), weight_decay=WEIGHT_DECAY)
            schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=len(batches))
            for rows in batches:
                optimizer.zero_grad()
                loss(rows).backward()
                optimizer.step()
                schedule.step()
        self._parts.eval().requires_grad_(False)
        unseen = counts[held_out]
        return {
            "perplexity": round(float(loss(held_out).exp()), 1),
            "frequency_perplexity": round(
                float(np.exp(-(unseen * survey_biases[surveys[held_out]]).sum() / unseen.sum())), 1
            ),
        }

    def predict(self, prompts: Sequence[str]) -> np.ndarray:
        """The probability of each state while the situation lasts."""
        blocks = np.array_split(self.model.read(prompts), len(prompts) // PROMPTS_PER_BLOCK + 1)
        return np.concatenate([self._blend(block) for block in blocks])

    def _blend(self, features: np.ndarray) -> np.ndarray:
        reported = softmax(self._logits(features).numpy() + self._survey_bias, axis=1)
        written = features[:, : self._vectors.shape[1]] @ self._vectors.T + self._biases
        return (1 - WRITTEN_SHARE) * reported + WRITTEN_SHARE * softmax(np.where(self._whole, written, -np.inf), axis=1)

    def _logits(self, features: np.ndarray) -> Any:
        import torch

        standard = torch.from_numpy((features - self._mean) / self._spread)
        width = self._vectors.shape[1]
        # The language model's own guess covers states that are reported too seldom to be learnt.
        guess = torch.from_numpy((features[:, :width] - self._mean[:width]) @ self._vectors.T)
        return self._parts["network"](standard) + self._parts["trust"] * guess


def _new_network(inputs: int, outputs: int) -> Any:
    import torch
    from torch import nn

    return nn.ParameterDict(
        {
            "network": nn.Sequential(
                nn.Dropout(DROPOUT),
                nn.Linear(inputs, HIDDEN_UNITS),
                nn.GELU(),
                nn.Dropout(DROPOUT),
                nn.Linear(HIDDEN_UNITS, outputs),
            ),
            "trust": torch.tensor(0.5),
        }
    )
