"""How well a classifier named clips that it had not learnt from."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import bdtrc

NO_PREDICTION = "(no motion)"
SIGNIFICANCE = 0.1


@dataclass(frozen=True)
class Report:
    method: str
    truth: dict[Path, str]
    probabilities: dict[Path, dict[str, float]]  # likeliest first
    failures: list[str] = field(default_factory=list)  # the errors of the clips that could not be read

    @property
    def predictions(self) -> dict[Path, str]:
        return {clip: next(iter(self.probabilities[clip]), NO_PREDICTION) for clip in self.truth}

    @property
    def labels(self) -> list[str]:
        true = set(self.truth.values())
        return sorted(true) + sorted(set(self.predictions.values()) - true)

    @property
    def confusion(self) -> np.ndarray:
        """Clips, by true label (rows) and predicted label (columns), in the order of `labels`."""
        pairs = Counter(zip(self.truth.values(), self.predictions.values(), strict=True))
        labels = self.labels
        return np.array([[pairs[true, predicted] for predicted in labels] for true in labels])

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / len(self.truth))

    @property
    def chance(self) -> float:
        """The accuracy of always answering the commonest label."""
        return float(self.confusion.sum(axis=1).max() / len(self.truth))

    @property
    def beats_chance(self) -> bool:
        """By more than luck would, in a one-sided binomial test."""
        return bool(bdtrc(self.confusion.trace() - 1, len(self.truth), self.chance) < SIGNIFICANCE)

    def to_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "beats_chance": self.beats_chance,
            "clips": len(self.truth),
            "method": self.method,
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
            "predictions": {str(clip): label for clip, label in self.predictions.items()},
            "failures": self.failures,
        }

    def __str__(self) -> str:
        labels, confusion = self.labels, self.confusion
        width = max(map(len, [*labels, "label"]))
        lines = [f"{'label':{width}}  clips  right  taken for"]
        for row, (label, counts) in enumerate(zip(labels, confusion, strict=True)):
            wrong = [i for i in np.argsort(-counts, kind="stable") if counts[i] and i != row]
            mistakes = ", ".join(f"{labels[i]} ({counts[i]})" for i in wrong[:3])
            if counts.any():
                lines.append(f"{label:{width}}  {counts.sum():5}  {counts[row]:5}  {mistakes}".rstrip())
        lines.append(f"accuracy {self.accuracy:.1%} ({confusion.trace()} of {len(self.truth)}), {self.method}")
        lines.append(f"always answering the commonest label gives {self.chance:.1%}")
        if not self.beats_chance:
            lines.append("this is no better than chance: add clips, or check that the labels differ in what is seen")
        return "\n".join(lines)
