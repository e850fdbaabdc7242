"""The default model. Activity, actors and scene each shift the odds of every state, and looks add their own."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from vidtext.feelings.index import ROLES
from vidtext.feelings.looks import Look
from vidtext.feelings.model import Answer, Part, Query, normalized
from vidtext.feelings.names import Names
from vidtext.feelings.prior_correction import PriorCorrection, Weights
from vidtext.feelings.tables import ALONE, ANY, BEING, StateTables, key
from vidtext.knowledge.lexicon import MINDS

CUES = ("activity", "actor", "other")
TEXT_SHARE = 0.25  # the most that goes to states which text gives to this very role
HALF_TRUST_COUNT = 50  # text that gives this many states to a role gets half of that
REMEMBERED_PARTS = 8192


class SituationModel:
    def __init__(self, tables: StateTables, names: Names, weights: Weights) -> None:
        self.states, self._tables, self._names, self._weights = tables.states, tables, names, weights
        self._prior_correction = PriorCorrection(tables.states, tables.baseline, weights)
        self._codes = lru_cache(REMEMBERED_PARTS)(self._look_up)

    def respond(self, query: Query) -> Answer:
        by_part, by_look = self.reported(query)
        probabilities, weak = self._prior_correction.removed_from(by_part.sum(axis=0) + by_look.sum(axis=0))
        return Answer(probabilities, by_part, by_look, bool(weak))

    def reported(self, query: Query) -> tuple[np.ndarray, np.ndarray]:
        """What the crowd would say, by part and by look. The face counts first, then the body, then the situation."""
        scene, looks = np.exp(self._scene_shift(query)), np.array(list(query.looks.values()))
        on_face = np.array([look.shown_by == "face" for look in query.looks], bool)
        looks = np.where(on_face, looks, looks * (1 - looks[on_face].sum()))
        weights = normalized(np.array(list(query.parts.values()))) * (1 - looks.sum())
        pairs = [part for look in query.looks for part in self._parts_that_look(look, next(iter(query.parts)))]
        by_part, by_pair = np.split(self._own_states([*query.parts, *pairs], scene), [len(weights)])
        return by_part * weights[:, None], (by_pair[::2] + by_pair[1::2]) / 2 * looks[:, None]

    def lifts(self, part: Part, query: Query) -> dict[str, np.ndarray]:
        """Each cue's factor is the ratio of the states' probabilities with it and without it."""
        shifts = dict(zip(CUES, self._shifts(self._codes(part)), strict=True)) | {"scene": self._scene_shift(query)}
        total, sharpness = self._tables.baseline + sum(shifts.values()), self._weights.sharpness
        return {
            cue: normalized(np.exp(sharpness * total)) / normalized(np.exp(sharpness * (total - shift)))
            for cue, shift in shifts.items()
            if shift.any()
        }

    def _parts_that_look(self, look: Look, said: Part) -> list[Part]:
        """Two, to be averaged. A look that takes two does not show the actor's role, unless the sentence has one."""
        if not look.takes_two:
            return [Part(said.actor, look.verb, "subject")] * 2
        roles = [said.role] * 2 if self._counterpart(said) else ROLES
        return [Part(said.actor, look.verb, role, None, said.actor) for role in roles]

    def _own_states(self, parts: Sequence[Part], scene: np.ndarray) -> np.ndarray:
        """The predictor gives each role some of the other's feelings, as its words are in the question too."""
        counterparts = [self._counterpart(part) or part for part in parts]
        distinct = {part: row for row, part in enumerate(dict.fromkeys([*parts, *counterparts]))}
        shifts = self._shifts(np.array([self._codes(part) for part in distinct]).sum(axis=1))
        expected = self._with_text_counts(normalized(np.exp(self._tables.baseline + shifts)), list(distinct))
        own, others = normalized(expected * scene)[[[distinct[one] for one in side] for side in (parts, counterparts)]]
        return normalized(np.maximum(own - self._weights.leak * others, 1e-9))

    def _counterpart(self, part: Part) -> Part | None:
        if not (part.other and part.role and self._names.kind(part.other) in MINDS):
            return None
        return Part(part.other, part.verb, ROLES[part.role == "subject"], part.preposition, part.actor)

    def _shifts(self, codes: np.ndarray) -> np.ndarray:
        # Not BLAS, whose threads would spin against the encoder's.
        return np.einsum("...i,ij->...j", codes, self._tables.basis)

    def _with_text_counts(self, expected: np.ndarray, parts: Sequence[Part]) -> np.ndarray:
        tables = self._tables
        rows = np.array([tables.text_rows.get(key(part.role or ANY, part.verb, ANY), -1) for part in parts])
        counts = tables.text_counts[rows].astype(np.float32) * (rows >= 0)[:, None]
        from_text = TEXT_SHARE * counts / (counts.sum(axis=1, keepdims=True) + HALF_TRUST_COUNT)
        return expected * (1 - from_text.sum(axis=1, keepdims=True)) + from_text

    def _scene_shift(self, query: Query) -> np.ndarray:
        if not query.scenes:
            return np.zeros(len(self.states))
        codes = np.array([self._code(key(ANY, ANY, self._names.noun(scene) or "")) for scene in query.scenes])
        probabilities = np.array(list(query.scenes.values()), np.float32)
        return self._shifts(probabilities @ codes / max(probabilities.sum(), 1))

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
            # What an actor's presence does to the other, as a policeman's frightens, is not the actor's own feeling.
            of_kind -= self._weights.presence * self._code(key(ROLES[role == "subject"], ANY, actor))
        return np.array([self._code(*specific, *general), of_kind + self._code(key(ANY, ANY, ANY, actor)), of_other])

    def _code(self, *keys: str) -> np.ndarray:
        """That of the first key that has a row; without one, no shift."""
        tables = self._tables
        row = next((tables.rows[name] for name in keys if name in tables.rows), None)
        return np.zeros(len(tables.basis), np.float32) if row is None else tables.codes[row].astype(np.float32)
