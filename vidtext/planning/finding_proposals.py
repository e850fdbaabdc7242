"""Proposes clauses that say what a user's detectors found. Text decides how their loose words go together."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from vidtext.core.clause import EXISTS, Action, Clause, Participant, Proposal
from vidtext.core.probability import sigmoid
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.inflection import base_forms
from vidtext.knowledge.lexicon import ACTORS
from vidtext.knowledge.svo import UNKNOWN
from vidtext.planning.findings import ANOTHER, Activity, Findings

TOP_NOUNS, TOP_ACTIVITIES = 6, 12
COMMON_VERBS, VERBS_OF_A_PAIR = 400, 4  # among which text suggests a few, for a subject and an object
UNSEEN_PERSON = 0.3  # the probability of a person whom no detector saw, beside an actor that one did


class FindingProposer:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._lexicon, self._usage = knowledge, knowledge.lexicon, knowledge.usage

    def subjects(self, findings: Findings, *, beside_pictures: bool) -> list[Participant]:
        """Beside the pictures, a vehicle would take on what its driver does, unless it is named as the doer."""
        kinds = ACTORS if findings.activities and not beside_pictures else ("person", "animal")
        actors = (
            noun
            for noun, item in findings.nouns.items()
            if item.kind == "object" and self._lexicon.category(noun) in kinds
        )
        nouns = dict.fromkeys([*islice(actors, TOP_NOUNS), *(one.doer for one in findings.activities if one.doer)])
        return [self._participant(noun, findings) for noun in nouns]

    def propose(
        self, findings: Findings, subjects: Sequence[tuple[Participant, ...]], pictured: Sequence[str] | None
    ) -> list[Proposal]:
        """`pictured` has the things that the pictures show, or is None if there are no pictures."""
        things = [self._participant(noun, findings) for noun in islice(findings.nouns, TOP_NOUNS)]
        targets = things + [Participant(noun) for noun in pictured or () if noun not in findings.nouns]
        has_a_person = any(self._lexicon.category(doers[0].noun) == "person" for doers in subjects)
        if pictured is None and (findings.activities or subjects) and not has_a_person:
            subjects = [*subjects, (Participant("person"),)]
        proposals = [
            proposal
            for activity in findings.activities[:TOP_ACTIVITIES]
            for doers in subjects
            if not activity.doer or findings.is_a(doers[0].noun, activity.doer)
            for proposal in self._saying(activity, doers, targets, findings, narrow=pictured is None)
        ]
        if pictured is not None:
            return proposals
        if not findings.activities:
            proposals += (one for doers in subjects for one in self._suggested(doers, targets, findings))
        if not (subjects and proposals):
            proposals += (Proposal(Clause((one,), EXISTS)) for one in things)
        unseen = UNSEEN_PERSON if len(subjects) > 1 else 1.0
        return [
            one if findings.probability_of(one.clause.triple.subject) else one.from_text("subject", unseen)
            for one in proposals
        ]

    def _saying(
        self,
        activity: Activity,
        doers: tuple[Participant, ...],
        targets: list[Participant],
        findings: Findings,
        *,
        narrow: bool,
    ) -> Iterator[Proposal]:
        """With its own verb and, if there are no pictures to `narrow` it, as text would: "move" may be "ride"."""
        (verb, preposition, named, wording), subject = activity.predicate, doers[0].noun
        if named and wording:  # a label's own phrase stays as it is
            worded = self._participant(named, findings)._replace(wording=self._own_wording(activity))
            if not self._repeats(doers[0], worded):
                yield Proposal(Clause(doers, Action(verb, preposition, worded)), activity=activity.evidence)
            return
        if named:
            is_mutual = named in (ANOTHER, activity.doer)
            doers = (doers[0]._replace(form="a", count=None),) if is_mutual else doers
            choices: list[Participant | None] = [
                Participant(subject, "another") if is_mutual else self._participant(named, findings)
            ]
        else:
            # A detector that says who does it would also say so if it were done to another person.
            loose = (one for one in targets if not (activity.doer and self._lexicon.category(one.noun) == "person"))
            choices = [None, *(one for one in loose if not self._repeats(doers[0], one))]
        kinds = list(self._lexicon.expansion(verb)) if narrow else [verb]
        for target in choices:
            shares, links = self._verb_shares(subject, kinds, target)
            for place in dict.fromkeys([0, *largest(shares, VERBS_OF_A_PAIR).tolist()]):
                proposal = Proposal(Clause(doers, self._action(kinds[place], target)), activity=activity.evidence)
                proposal = proposal.from_text("verb", float(shares[place])) if place else proposal
                yield proposal if named or not target else proposal.from_text("object", float(links[place]))

    def _suggested(
        self, doers: tuple[Participant, ...], targets: list[Participant], findings: Findings
    ) -> Iterator[Proposal]:
        """Where no detector names an activity: what text says that the subject does with each thing, or alone."""
        verbs = list(islice(self._lexicon.verbs, COMMON_VERBS))
        others: list[Participant | None] = [one for one in targets if not self._repeats(doers[0], one)]
        for target in others or [None]:
            shares, _ = self._verb_shares(doers[0].noun, verbs, target)
            for place in largest(shares, VERBS_OF_A_PAIR).tolist():
                yield Proposal(Clause(doers, self._action(verbs[place], target))).from_text(
                    "verb", float(shares[place])
                )

    def _verb_shares(self, subject: str, verbs: list[str], target: Participant | None) -> tuple[np.ndarray, np.ndarray]:
        """Each verb's share of what text has the subject do to the target, and the chance that it is done to that one.

        The second is high where the verb makes the target likelier than it usually is. Text has nothing against a word
        that it has never seen.
        """
        svo = self._knowledge.svo
        doer, thing, tokens = *svo.noun_tokens([subject, target and target.noun]), svo.verb_tokens(verbs)
        log_objects = svo.log_object(doer, tokens, thing)
        joint = np.exp(svo.log_verb(doer, tokens) + log_objects)
        lifts = log_objects - svo.log_object(doer, np.array([UNKNOWN]), thing)
        return joint / joint.sum(), np.where((tokens == UNKNOWN) | (thing == UNKNOWN), 1, sigmoid(lifts))

    def _action(self, verb: str, target: Participant | None) -> Action:
        preposition = next(iter(self._usage.preposition_shares(verb, target.noun, self._lexicon))) if target else None
        return Action(verb, preposition or None, target)

    def _participant(self, noun: str, findings: Findings) -> Participant:
        return Participant(noun, None, findings.count(findings.nouns[noun]) if noun in findings.nouns else None)

    def _repeats(self, subject: Participant, target: Participant) -> bool:
        """An object may not be the subject over again: "a fish is filleting a fish"."""
        known = (self._lexicon.known_noun(one.noun) or one.noun for one in (subject, target))
        return self._lexicon.are_related(*known) and not (target.noun == "person" and target.wording)

    def _own_wording(self, activity: Activity) -> str | None:
        """A label's own words for its object, where they tell more than the lemma: "boxes", "rice into a pot"."""
        verb, _, target, wording = activity.predicate
        if not (wording and target) or wording.startswith(("their ", "another ")):  # those depend on the subject
            return None
        is_bare_name = verb.removeprefix("not ") in ("do", "be") or not self._lexicon.known_noun(target)
        is_manner = " " not in wording and bool(base_forms(wording.lower(), "ADV"))  # "standing still"
        return (
            wording if is_bare_name or is_manner or wording.lower().split()[-1] != target.lower().split()[-1] else None
        )
