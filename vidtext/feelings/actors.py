"""Decides who in a sentence has a mind, and finds the part that each plays in every reading of the clip."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from vidtext.core.clause import Hypothesis, Triple
from vidtext.feelings.model import Part
from vidtext.feelings.names import Names
from vidtext.feelings.tables import StateTables
from vidtext.knowledge.function_words import TOPIC_PREPOSITION
from vidtext.knowledge.lexicon import HUMANS, MINDS

DRIVER = "driver"
AT_REST = {"burn", "display", "dock", "lean", "lie", "line", "park", "rest", "rust", "show", "sit", "stand", "stay"}
CHOSEN_FLOOR = 1e-6  # the sentence itself always counts, even if no hypothesis repeats it
REMEMBERED_TRIPLES = 8192


class Actors:
    def __init__(self, tables: StateTables, names: Names) -> None:
        self._tables, self._names = tables, names
        self.parts_in = lru_cache(REMEMBERED_TRIPLES)(self._parts_in)

    def parts_of(self, role: str, chosen: Triple, hypotheses: Sequence[Hypothesis]) -> dict[Part, float]:
        """What the chosen triple's subject or object may be doing. Nothing, if it has no mind.

        In another reading, it is whoever has the same role and is of the same sort, human or animal. If the
        sentence has only one actor of its sort, that one may also have the other role.
        """
        actors = {part.role: part for part in self.parts_in(chosen)}
        if role not in actors:
            return {}
        human = self._is_human(actors[role])
        only = [self._is_human(part) for part in actors.values()].count(human) == 1
        parts = defaultdict(float, {actors[role]: CHOSEN_FLOOR})
        for triple, probability, *_ in hypotheses:
            alike = [part for part in self.parts_in(triple) if self._is_human(part) == human]
            for part in alike:
                if part.role == role or (only and len(alike) == 1):
                    parts[part] += probability
        return parts

    def _is_human(self, part: Part) -> bool:
        return self._names.kind(part.actor) in HUMANS

    def _parts_in(self, triple: Triple) -> tuple[Part, ...]:
        subject, verb, preposition, target = triple
        kind = self._names.kind
        if preposition == TOPIC_PREPOSITION:
            preposition = target = None
        if kind(subject) == "vehicle" and verb.split()[0] not in AT_REST:
            subject = DRIVER
        # As an object, a vehicle stands for its driver only when it is pursued: chased, but not washed.
        if kind(target) == "vehicle" and self._pursues(verb, preposition):
            target = DRIVER
        pairs = ((subject, "subject", target), (target, "object", subject))
        return tuple(
            Part(actor, verb, role, preposition, other)
            for actor, role, other in pairs
            if actor and kind(actor) in MINDS
        )

    def _pursues(self, verb: str, preposition: str | None) -> bool:
        if preposition is None:
            return self._tables.verbs.get(self._names.verb(verb) or "", False)
        return preposition == "after"
