"""The default model. Activity, actors, scene and frames each shift the odds of every state."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vidtext.feelings.model import Part, Query, mix_and_prune, normalized
from vidtext.feelings.names import Names
from vidtext.feelings.tables import ALONE, ANY, BEING, StateTables, key
from vidtext.knowledge.lexicon import MINDS

CUES = ("activity", "actor", "other")
HALF_TRUST_COUNT = 50  # text that gives this many states to a role gets half of `text_share`
REMEMBERED_PARTS = 8192


class Weights(NamedTuple):
    """The model's global numbers: see scripts/tune_feelings.py."""

    sharpness: float = 0.8  # below 1, since a viewer lists several states where the reports name the first
    gamma: float = 0.6  # the share of the distribution that pruning keeps
    text_share: float = 0.25  # the most that goes to states which text gives to this very role
    scene: float = 1.0
    look: float = 5.0
    neutral_look: float = -0.03  # how pleasant the average frame looks


class SituationModel:
    def __init__(self, tables: StateTables, names: Names, weights: Weights | None = None) -> None:
        self.states, self._tables, self._names, self._weights = (
            tables.states,
            tables,
            names,
            weights or Weights(),
        )
        self._codes = lru_cache(REMEMBERED_PARTS)(self._look_up)

    def respond(self, query: Query) -> np.ndarray:
        tables = self._tables
        shifts = self._shifts(np.array([self._codes(part) for part in query.parts]).sum(axis=1))
        expected = normalized(np.exp(tables.baseline + shifts))
        context = np.exp(sum(self._context_shifts(query).values()))
        scores = (self._with_text_counts(expected, query) * context) ** self._weights.sharpness
        return mix_and_prune(normalized(scores), query, self._weights.gamma)

    def lifts(self, part: Part, query: Query) -> dict[str, np.ndarray]:
        """Each cue's factor is the ratio of the states' probabilities with it and without it."""
        shifts = dict(zip(CUES, self._shifts(self._codes(part)), strict=True)) | self._context_shifts(query)
        total, sharpness = self._tables.baseline + sum(shifts.values()), self._weights.sharpness
        return {
            cue: normalized(np.exp(sharpness * total)) / normalized(np.exp(sharpness * (total - shift)))
            for cue, shift in shifts.items()
            if shift.any()
        }

    def _shifts(self, codes: np.ndarray) -> np.ndarray:
        # Not BLAS, whose threads would spin against the encoder's.
        return np.einsum("...i,ij->...j", codes, self._tables.basis)

    def _with_text_counts(self, expected: np.ndarray, query: Query) -> np.ndarray:
        tables = self._tables
        rows = np.array([tables.text_rows.get(key(part.role or ANY, part.verb, ANY), -1) for part in query.parts])
        counts = tables.text_counts[rows].astype(np.float32) * (rows >= 0)[:, None]
        from_text = self._weights.text_share * counts / (counts.sum(axis=1, keepdims=True) + HALF_TRUST_COUNT)
        return expected * (1 - from_text.sum(axis=1, keepdims=True)) + from_text

    def _context_shifts(self, query: Query) -> dict[str, np.ndarray]:
        tables, shifts = self._tables, {}
        if query.scenes:
            codes = np.array([self._code(key(ANY, ANY, self._names.noun(scene) or "")) for scene in query.scenes])
            probabilities = np.array(list(query.scenes.values()), np.float32)
            mean = probabilities @ codes / max(probabilities.sum(), 1)
            shifts["scene"] = self._weights.scene * self._shifts(mean)
        space = (tables.encoder, tables.pleasant_look.shape)
        if frames := [frame for frame in query.embeddings if (frame.encoder, frame.vector.shape) == space]:
            seen = np.average([frame.vector for frame in frames], axis=0, weights=[frame.weight for frame in frames])
            mood = float(tables.pleasant_look @ seen) - self._weights.neutral_look
            shifts["frames"] = self._weights.look * mood * tables.pleasantness
        return shifts

    def _look_up(self, part: Part) -> np.ndarray:
        """One code for each of CUES."""
        names, role = self._names, part.role or "subject"
        verb = names.verb(part.verb) or ANY
        actor, other = names.noun(part.actor) or "", part.other and names.noun(part.other)
        kind, other_kind = names.kind(actor) or "", names.kind(other)
        activities = [f"{verb} {part.preposition}", verb] if part.preposition else [verb]
        frame = BEING if role == "object" or other_kind in MINDS else ALONE
        general = [key(role, activity, frame) for activity in activities]
        specific, of_other = [], self._code()
        of_kind = self._code(*(key(role, activity, frame, kind) for activity in (*activities, ANY)))
        if other and frame == ALONE:
            # A row for the verb with its object comes before the verb's own: "beat eggs" before "beat".
            specific = [key(role, verb, noun) for noun in (other, *names.parents(other))]
            if not any(phrase in self._tables.rows for phrase in specific):
                specific, of_other = [key(role, verb, f"#{other_kind}")], self._code(key(ANY, ANY, other))
        elif other and not kind == other_kind == "child":
            of_other = self._code(key(role, ANY, other))
            of_kind *= 0.5 if kind == "child" else 1  # a child's rows are of two children
        return np.array([self._code(*specific, *general), of_kind + self._code(key(ANY, ANY, ANY, actor)), of_other])

    def _code(self, *keys: str) -> np.ndarray:
        """That of the first key that has a row; without one, no shift."""
        tables = self._tables
        row = next((tables.rows[name] for name in keys if name in tables.rows), None)
        return np.zeros(len(tables.basis), np.float32) if row is None else tables.codes[row].astype(np.float32)
