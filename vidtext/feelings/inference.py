"""From who does what to how each actor probably feels, with the reasons."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from vidtext.core.clause import Hypothesis, Triple
from vidtext.core.description import Distribution
from vidtext.core.errors import InputError
from vidtext.core.evidence import Embedding, Evidence
from vidtext.core.states import likeliest
from vidtext.feelings import paper
from vidtext.feelings.actors import DRIVER, Actors
from vidtext.feelings.index import ROLES
from vidtext.feelings.looks import Looks
from vidtext.feelings.model import Answer, Model, Query
from vidtext.feelings.names import Names
from vidtext.feelings.prior_correction import Weights
from vidtext.feelings.situations import SituationModel
from vidtext.feelings.tables import StateTables
from vidtext.knowledge import Knowledge

MODELS = ("default", *paper.MODELS)
DECIMALS = 4
READINGS = 32
MIN_SCENE_PROBABILITY = 0.05
MIN_LOOK_SHARE = 0.1  # of a state's probability, for the look to be named


class Feelings:
    """Loads one of MODELS once. The paper's best, event + vec, is "ens"."""

    def __init__(self, knowledge: Knowledge, model: str = "default", weights: Weights | None = None) -> None:
        if model not in MODELS:
            raise InputError(f"unknown model of mental states {model!r}; choose one of {', '.join(MODELS)}")
        self.tables = knowledge.read(StateTables.load)
        self.names = Names(knowledge, self.tables)
        self._actors = Actors(self.tables, self.names)
        self._looks, self._weights = knowledge.read(Looks.load), weights or knowledge.read(Weights.load)
        self.model: Model = (
            SituationModel(self.tables, self.names, self._weights)
            if model == "default"
            else paper.PaperModels(knowledge, self.names, self.tables.states).build(model)
        )

    def infer(
        self,
        chosen: Triple | None,
        hypotheses: Sequence[Hypothesis] = (),
        evidence: Sequence[Evidence] = (),
        embeddings: Sequence[Embedding] = (),
        objects_embeddings: Sequence[Embedding] | None = None,
    ) -> tuple[dict[str, Distribution], list[dict[str, Any]]]:
        """A statement's `mental_states` and `state_reasons`. None, or a role with no mind, has no states."""
        states: dict[str, Distribution] = {role: {} for role in (*ROLES, "all")}
        if chosen is None:
            return states, []
        totals, reasons = [], []
        for role, query in self.queries(chosen, hypotheses, evidence, embeddings, objects_embeddings).items():
            answer = self.model.respond(query)
            totals.append(answer.probabilities)
            states[role] = as_distribution(self.model.states, answer.probabilities)
            reasons += [
                {"role": role, "who": self._name(role, chosen), "state": state, "probability": states[role][state]}
                | self._explain(self.model.states.index(state), answer, query)
                for state in likeliest(states[role])
            ]
        if totals:
            states["all"] = as_distribution(self.model.states, np.mean(totals, axis=0))
        return states, reasons

    def queries(
        self,
        chosen: Triple,
        hypotheses: Sequence[Hypothesis] = (),
        evidence: Sequence[Evidence] = (),
        embeddings: Sequence[Embedding] = (),
        objects_embeddings: Sequence[Embedding] | None = None,
    ) -> dict[str, Query]:
        """What the model is asked of each role that has a mind."""
        scenes: dict[str, float] = {}
        for item in evidence:
            if item.kind == "scene" and item.probability > scenes.get(item.label, MIN_SCENE_PROBABILITY):
                scenes[item.label] = item.probability
        # A verb that is surely seen in motion says more of how the body moves than a look does.
        sure = max((min(one.in_motion, 1) for one in hypotheses if one.triple.verb == chosen.verb), default=0.0)
        shown = embeddings, embeddings if objects_embeddings is None else objects_embeddings
        looks = {
            role: {look: p * (1 - sure * (look.shown_by == "body")) for look, p in self._looks.seen_in(own).items()}
            for role, own in zip(ROLES, shown, strict=True)
        }
        readings = resample(with_motion(hypotheses, self._weights.motion))
        parts = {role: self._actors.parts_of(role, chosen, readings) for role in ROLES}
        return {role: Query(found, scenes, looks[role]) for role, found in parts.items() if found}

    def _name(self, role: str, chosen: Triple) -> str:
        noun = getattr(chosen, role)
        name = f"{noun}'s {DRIVER}" if self.names.kind(noun) == "vehicle" else noun
        return f"other {name}" if role == "object" and noun == chosen.subject else name

    def _explain(self, state: int, answer: Answer, query: Query) -> dict[str, Any]:
        """The reading that gave the most to a state, and what each cue did to its odds there."""
        part = list(query.parts)[answer.by_part[:, state].argmax()]
        subject, target = (part.actor, part.other) if part.role == "subject" else (part.other, part.actor)
        lifts = {cue: round(float(factors[state]), 2) for cue, factors in self.model.lifts(part, query).items()}
        seen = np.zeros(0) if answer.by_look is None else answer.by_look[:, state]
        visible = float(seen.sum() / (seen.sum() + answer.by_part[:, state].sum()))
        return {
            "activity": " ".join(filter(None, (subject, part.verb, part.preposition, target))),
            "actor": part.actor,
            "other": part.other,
            "scene": max(query.scenes, key=query.scenes.__getitem__) if "scene" in lifts else None,
            "lifts": lifts,
            "look": list(query.looks)[seen.argmax()].name if visible >= MIN_LOOK_SHARE else None,
            "visible": round(visible, 2),
            "weak": answer.weak,
        }


def with_motion(hypotheses: Sequence[Hypothesis], weight: float) -> list[Hypothesis]:
    """What moves bears on feelings even if the sentence leaves it out, so each verb's best reading gains by it."""
    best = {hypothesis.triple.verb: hypothesis for hypothesis in reversed(hypotheses)}
    weights = [one.probability + weight * one.in_motion * (best[one.triple.verb] is one) for one in hypotheses]
    total = sum(weights)
    return [one._replace(probability=weight / total) for one, weight in zip(hypotheses, weights, strict=True)]


def resample(hypotheses: Sequence[Hypothesis]) -> Sequence[Hypothesis]:
    """A few readings that stand for the whole distribution: those at evenly spaced quantiles."""
    if len(hypotheses) <= READINGS:
        return hypotheses
    ends = np.cumsum([hypothesis.probability for hypothesis in hypotheses])
    drawn = Counter(ends.searchsorted((np.arange(READINGS) + 0.5) / READINGS * ends[-1]).tolist())
    return [Hypothesis(hypotheses[place].triple, times / READINGS) for place, times in drawn.items()]


def as_distribution(states: Sequence[str], probabilities: np.ndarray) -> Distribution:
    """Likeliest first, and rounded in such a way that the sum stays 1."""
    ranked = np.argsort(-probabilities, kind="stable")
    exact = probabilities[ranked].astype(float) * 10**DECIMALS / probabilities.sum()
    steps = exact.astype(int)
    steps[: 10**DECIMALS - steps.sum()] += 1
    return {states[state]: step / 10**DECIMALS for state, step in zip(ranked, steps.tolist(), strict=True) if step}
