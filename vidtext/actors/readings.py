"""Turns readings of a picture into readings of one actor in it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vidtext.core.clause import EACH_OTHER, Action, Adjunct, Clause, Hypothesis, Participant, Triple
from vidtext.core.evidence import Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.inflection import conjugate
from vidtext.knowledge.labels import LabelReader

COMMONEST_USES = 4  # of a verb, among which "each other" shows that it can be mutual


class Involvement(NamedTuple):
    """How an action takes in a second actor."""

    is_mutual: bool
    preposition: str | None
    is_object: bool = True  # else that actor comes after the object: "shaking hands with"
    is_said: bool = True  # the reading itself has a second actor


class Readings:
    def __init__(self, knowledge: Knowledge) -> None:
        self._lexicon, self._table = knowledge.lexicon, knowledge.clauses
        self._usage, self._reader = knowledge.usage, LabelReader(knowledge)

    def votes(self, hypotheses: Iterable[Hypothesis], kind: str) -> Counter[str]:
        """For the nouns that an actor may be called, which a tracker called `kind`."""
        votes: Counter[str] = Counter()
        for triple, probability, *_ in hypotheses:
            if kind in self._lexicon.generalisations(triple.subject):
                votes[triple.subject] += probability  # type: ignore[assignment]
        return votes

    def of_one(self, hypotheses: Sequence[Hypothesis], label: str) -> list[Hypothesis]:
        """Those whose subject is of its category, with it alone as the subject."""
        category = self._lexicon.category
        fitting = [one for one in hypotheses if category(one.triple.subject) == category(label)] or hypotheses
        return [_saying(one, self._alone(one, label)) for one in fitting]

    def of_several(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        """All of them if the likeliest has a plural subject, and otherwise none."""
        subjects = hypotheses[0].clause.subjects if hypotheses and hypotheses[0].clause else ()
        return list(hypotheses) if subjects and subjects[0].form in ("plural", "group") else []

    def of_link(self, link: Evidence, doer: str, other: str) -> Hypothesis:
        verb, preposition, target, _ = self._reader.activity(link.label)
        if target and not self._lexicon.is_being(target):
            how = Involvement(False, "with", is_object=False)
        else:
            how = Involvement(
                False, preposition or next(iter(self._usage.preposition_shares(verb, other, self._lexicon)))
            )
        triple = Triple(doer, verb, preposition, target)
        return self.between(Hypothesis(triple, link.probability, confidence=link.probability), how, doer, other)

    def involvement(self, reading: Hypothesis) -> Involvement | None:
        """None if the action is done alone, or to a thing."""
        clause = reading.clause or Clause.of(reading.triple)
        verb, preposition, target, *_ = clause.action
        usual = [self._table.action(row) for row in self._table.by_verb.get(verb, [])[:COMMONEST_USES]]
        first = next((one for one in usual if one.object and self._lexicon.is_being(one.object.noun)), None)
        is_mutual = bool(first and first.object and first.object.wording == EACH_OTHER)
        if target is None:
            return Involvement(True, first.preposition, is_said=False) if first and is_mutual else None
        if self._lexicon.is_being(target.noun):
            return Involvement(is_mutual or preposition == "with", preposition)
        row = self._table.by_phrase.get(reading.triple[1:])
        usual_adjuncts = map(self._table.adjunct, self._table.action_adjuncts[row] if row is not None else ())
        mutual = [one for one in usual_adjuncts if one.participant.wording == EACH_OTHER]
        return Involvement(True, mutual[0].preposition, is_object=False, is_said=False) if mutual else None

    def fits(self, reading: Hypothesis, doer: str, other: str, *, either_way: bool = True) -> bool:
        """Whether two actors are a person or an animal where the reading has one."""
        subject, _, _, target = reading.triple
        said = subject, target if target and self._lexicon.is_being(target) else subject
        wanted, found = ([self._lexicon.category(noun) == "animal" for noun in pair] for pair in (said, (doer, other)))
        return wanted == found or (either_way and wanted == found[::-1])

    def between(self, reading: Hypothesis, how: Involvement, doer: str, other: str) -> Hypothesis:
        clause, target = self._alone(reading, doer), Participant(other, "another" if other == doer else "a")
        if how.is_object:
            action = clause.action._replace(preposition=how.preposition or None, object=target)
            return _saying(reading, clause._replace(action=action))
        return _saying(reading, clause._replace(adjuncts=(Adjunct("complement", how.preposition or "with", target),)))

    def passive(self, reading: Hypothesis, label: str) -> Hypothesis:
        """As it is for the one to whom it is done."""
        doer, verb, preposition, _ = reading.triple
        by = Adjunct("complement", "by", Participant(doer, "another" if doer == label else "a"))
        action = Action(verb, preposition, passive=conjugate(verb, "VBN"))
        return _saying(reading, Clause((Participant(label),), action, (by,)))

    def is_apart_from(self, reading: Hypothesis, received_action: Hypothesis) -> bool:
        return reading.triple.verb != received_action.triple.verb and not self._lexicon.is_being(
            reading.triple.object or ""
        )

    def _alone(self, reading: Hypothesis, label: str) -> Clause:
        _, action, adjuncts = reading.clause or Clause.of(reading.triple)
        if action.object and action.object.wording == EACH_OTHER:
            action = action._replace(object=Participant("person", "a"))
        kept = tuple(one for one in adjuncts if one.participant.wording != EACH_OTHER)
        return Clause((Participant(label),), action, kept)


def _saying(reading: Hypothesis, clause: Clause) -> Hypothesis:
    return reading._replace(triple=clause.triple, clause=clause, nobody=False)
