"""Proposes clauses from four sources: similar captions, the word model, the labels, and a user's detectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple, TypeVar

import numpy as np

from vidtext.core.clause import EXISTS, Action, Adjunct, Clause, Participant, Phrase, Proposal
from vidtext.core.probability import LIKELY
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.clauses import ANY_ANIMAL, ANY_PERSON, ONLY_SEVERAL
from vidtext.knowledge.function_words import PATH_PREPOSITIONS, PREPOSITIONS, TOPIC_PREPOSITION
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.word_model import WordModel
from vidtext.planning.finding_proposals import FindingProposer
from vidtext.planning.observation import Observation
from vidtext.planning.participants import ClauseReader
from vidtext.planning.pictured_parts import PicturedParts

# These bound the work, and more gains nothing.
SUBJECTS, ACTIONS, ADJUNCTS = 6, 16, 10
THINGS, PLACES = 4, 8
TYPICAL_SHARE, TYPICAL_LIFT = 0.04, 5  # of the verbs that text gives a thing; and over its share for a person
MOVEMENT_VERBS, ACTIONS_OF_A_VERB = 3, 4
MAX_RANK_PRODUCT = 150  # of a subject and an action, so that a likely one is tried with many partners
EXTENDED_RANK_PRODUCT = 40  # the same, for those that are tried with an adjunct
ZIPF_OFFSET = 10  # an action's share of all captions is about one over its row plus this

Part = TypeVar("Part")
Subjects = tuple[Participant, ...]

_ANYBODY: list[Subjects] = [(Participant("person", "a"),), (Participant("person", "plural"),)]  # for when it is unsure


class Option(NamedTuple):
    action: Action
    row: int  # in the clause table, or -1


class Proposer:
    def __init__(self, knowledge: Knowledge, reader: LabelReader, clauses: ClauseReader, model: WordModel) -> None:
        self._lexicon, self._usage, self._table = knowledge.lexicon, knowledge.usage, knowledge.clauses
        self._reader, self._knowledge, self._clauses, self._model = reader, knowledge, clauses, model
        self._from_findings = FindingProposer(knowledge)

    def propose(self, seen: Observation) -> list[Proposal]:
        """Empty only if nothing at all was seen."""
        findings = seen.findings
        found = list(zip(self._from_findings.subjects(findings, beside_pictures=bool(seen.pictures))))
        if not seen.pictures:
            return self._from_findings.propose(findings, found, None)
        things = self._clearest_things(seen)
        things = self._vehicles(seen) or things if seen.has_traffic else things
        subjects = [one for one in dict.fromkeys([*found, *self._subjects(seen, things)]) if self._may_act(one, seen)]
        is_lifeless = seen.nobody and not seen.movements  # a thing does nothing where nothing moves
        adjuncts = self._adjuncts(seen)
        joined = () if is_lifeless else self._joined(subjects, self._actions(seen), adjuncts)
        # Where no verb is sure, it may say only who or what is there.
        there = (
            [] if seen.nobody else [one for one, *others in subjects[:SUBJECTS] if not others and one.form != "group"]
        )
        there = [one for one in there if self._lexicon.is_being(one.noun)]
        if seen.nobody or not there or max(seen.people[0], seen.animals[0]) < LIKELY:
            there += map(self._as_usually_said, things)
        proposals = [
            one for one in (*joined, *self._only_there(there, adjuncts)) if self._may_be_said(one.clause, seen)
        ]
        proposals = proposals or [Proposal(Clause((Participant("scene"),), EXISTS))]
        doers = subjects[: len(found) + SUBJECTS]
        said = self._from_findings.propose(findings, doers, [] if seen.nobody else things[:THINGS])
        return proposals + [
            one._replace(action_row=self._table.by_phrase.get(one.clause.triple[1:], -1)) for one in said
        ]

    def pictured_nouns(self, seen: Observation) -> list[str]:
        return self._pictured.nouns(seen.mean_uses)

    @cached_property
    def _pictured(self) -> PicturedParts:
        return PicturedParts(self._table, self._lexicon, self._model)

    def _may_be_said(self, clause: Clause, seen: Observation) -> bool:
        return self._clauses.is_in_view(clause, seen) and not self._clauses.says_a_word_twice(clause)

    def _joined(
        self, subjects: list[Subjects], actions: list[Option], adjuncts: dict[int, Adjunct]
    ) -> Iterator[Proposal]:
        for subject_rank, doers in enumerate(subjects, start=1):
            possible = (option for option in actions if self._can_do(doers, option))
            for action_rank, (action, row) in enumerate(islice(possible, MAX_RANK_PRODUCT // subject_rank), start=1):
                if row < 0 or self._table.stands_alone[row]:
                    yield Proposal(Clause(doers, action), row)
                if row >= 0 and subject_rank * action_rank <= EXTENDED_RANK_PRODUCT:
                    for number in self._extensions(doers, action, row, adjuncts):
                        yield Proposal(Clause(doers, action, (adjuncts[number],)), row, number)

    def _only_there(self, there: Sequence[Participant], adjuncts: dict[int, Adjunct]) -> Iterator[Proposal]:
        """ "There is a boat", alone and in each likely place."""
        places = list(islice(((number, one) for number, one in adjuncts.items() if one.role == "place"), PLACES))
        for one in there:
            yield Proposal(Clause((one,), EXISTS))
            if self._lexicon.category(one.noun) not in ("place", "abstract"):
                yield from (Proposal(Clause((one,), EXISTS, (place,)), -1, number) for number, place in places)

    def _clearest_things(self, seen: Observation) -> list[str]:
        """The best-scoring labels, the likeliest, and the word model's. An intangible one must be at the very top."""
        things = [noun for noun in seen.nouns if not self._is_of_a_being(noun)]
        clearest = sorted(things, key=lambda noun: -seen.nouns[noun].score)[:THINGS]
        pictured = [noun for noun in self.pictured_nouns(seen) if not self._is_of_a_being(noun)]
        found = _interleaved([clearest, things[:THINGS], pictured[:THINGS]])
        at_the_top = (*clearest[:2], *pictured[:2])
        return [noun for noun in found if noun in at_the_top or self._lexicon.category(noun) != "abstract"]

    def _vehicles(self, seen: Observation) -> list[str]:
        nouns = _interleaved([self.pictured_nouns(seen), list(seen.nouns)])
        return [noun for noun in nouns if self._lexicon.category(noun) == "vehicle"][:THINGS]

    def _subjects(self, seen: Observation, things: list[str]) -> list[Subjects]:
        """With nobody there, only what is clearly in view may act."""
        lexicon = self._lexicon
        if seen.nobody:
            kinds = dict.fromkeys(kind for noun in things for kind in (noun, lexicon.everyday_kind(noun)))
            plurals = (Participant(noun, "plural") for noun in things if not self._is_mass(noun))
            return list(zip([*map(self._as_usually_said, kinds), *plurals]))
        sources = [
            [self._table.subject(row) for row in _best(one["subjects"], SUBJECTS)] for one in seen.shares.values()
        ]
        labelled = [noun for noun, (item, _) in seen.nouns.items() if item.kind == "object"]
        for nouns in (labelled, self.pictured_nouns(seen)):
            beings = islice((noun for noun in nouns if lexicon.category(noun) in ("person", "animal")), SUBJECTS // 2)
            sources.append([(Participant(noun, "bare" if self._is_mass(noun) else "a"),) for noun in beings])
        return _interleaved([*sources, _ANYBODY])

    def _may_act(self, subjects: Subjects, seen: Observation) -> bool:
        """Not "group" alone, nor a part of a body, nor a word for a person that takes no article, which is a name."""
        noun = subjects[0].noun
        entry = self._lexicon.nouns.get(noun)
        is_name = entry is not None and entry.category == "person" and (entry.mass or entry.form == "bare")
        is_unseen = (
            self._lexicon.is_being(noun)
            if seen.nobody
            else not self._clauses.is_in_view(Clause(subjects, EXISTS), seen)
        )
        return not (noun == "group" or is_name or is_unseen or self._lexicon.category(noun) == "body")

    def _as_usually_said(self, noun: str) -> Participant:
        entry = self._lexicon.nouns.get(noun)
        forms = ("plural", "bare") if entry and entry.category == "abstract" else ("plural",)
        return Participant(noun, entry.form if entry and entry.form in forms else None)

    def _is_mass(self, noun: str) -> bool:
        return noun in self._lexicon.nouns and self._lexicon.nouns[noun].mass

    def _actions(self, seen: Observation) -> list[Option]:
        reach = 5 * ACTIONS if seen.nobody else ACTIONS  # few suit a thing
        by_source = [
            *(_best(one["actions"], reach) for one in seen.shares.values()),
            self._pictured.actions(seen.mean_uses, reach),
        ]
        sources = [[Option(self._table.action(row), row) for row in rows] for rows in by_source]
        for ranked in (seen.phrases, seen.phrase_shares):
            labelled = (self._labelled_action(one, seen.phrases[one].evidence.label) for one in islice(ranked, reach))
            sources.append(list(filter(None, labelled)))
        options = _interleaved([*sources, self._movement_actions(seen)])
        options = [
            one
            for one in options
            if seen.printed_verbs.isdisjoint([one.action.verb.split()[0], one.action.second_verb])
        ]
        return self._in_usual_wording([one for one in options if self._is_sound(one.action, nobody=seen.nobody)], seen)

    def _in_usual_wording(self, options: list[Option], seen: Observation) -> list[Option]:
        """No picture tells "singing on stage" from "singing in stage", so what captions say most often is kept."""

        def usualness(option: Option) -> float:
            by_rank = 1 / (option.row + ZIPF_OFFSET) if option.row >= 0 else 0
            return by_rank + sum(one["actions"][option.row] for one in seen.shares.values())

        by_words: dict[object, list[Option]] = defaultdict(list)
        for option in options:
            verb, _, target, *rest = option.action
            named = target and (
                target.noun,
                target.attribute,
                target.wording,
                target.least_count > 1 and self._lexicon.is_being(target.noun),
            )
            by_words[verb.split()[0], named, *rest].append(option)
        return [max(alike, key=usualness) for alike in by_words.values()]

    def _is_sound(self, action: Action, *, nobody: bool) -> bool:
        """No picture shows a topic, and "is being shown" says nothing. With nobody there, nothing is handled."""
        if action.preposition == TOPIC_PREPOSITION or action.passive in ("shown", "displayed", "played"):
            return False
        if action.object is None:  # "driving down" is a preposition that has lost its object
            return not (nobody and action.verb.rpartition(" ")[2] in PATH_PREPOSITIONS)
        return not (nobody and (not action.preposition or self._is_of_a_being(action.object.noun)))

    def _movement_actions(self, seen: Observation) -> list[Option]:
        """For the likeliest verbs: what captions most often say with them, and the phrases that were seen."""
        options = []
        for verb in islice((verb for verb in seen.movement_verbs if " " not in verb), MOVEMENT_VERBS):
            usual = [Option(self._table.action(row), row) for row in self._table.by_verb.get(verb, [])[:25]]
            mutual = [one for one in usual if not one.action.object or self._lexicon.is_being(one.action.object.noun)]
            named = (
                self._labelled_action(phrase, label.evidence.label)
                for phrase, label in seen.movements.items()
                if phrase[0].split()[0] == verb
            )
            sources = [mutual, usual, list(filter(None, named))]
            options += _interleaved([source[:ACTIONS_OF_A_VERB] for source in sources])
        return options

    def _labelled_action(self, phrase: Phrase, label: str) -> Option | None:
        """A label whose object goes somewhere, as in "putting rice into a pot", keeps its own words."""
        (verb, preposition, target), wording = phrase, self._reader.activity(label).wording
        if target and wording and not PREPOSITIONS.isdisjoint(wording.split()) and "their" not in wording.split():
            return Option(Action(verb, preposition, Participant(target, wording=wording)), -1)
        if (row := self._table.by_phrase.get(phrase)) is not None:
            return Option(self._table.action(row), row)
        if target:
            return Option(Action(verb, preposition, Participant(target)), -1)
        return None if self._table.actions or self._usage.wants_object(verb) else Option(Action(verb), -1)

    def _adjuncts(self, seen: Observation) -> dict[int, Adjunct]:
        sources = [_best(one["adjuncts"], ADJUNCTS) for one in seen.shares.values()]
        rows = _interleaved([self._pictured.adjuncts(seen.mean_uses, ADJUNCTS), *sources])
        adjuncts = {row: self._table.adjunct(row) for row in rows}
        return {
            row: one
            for row, one in adjuncts.items()
            if not (seen.nobody and self._is_of_a_being(one.participant.noun))
            if one.role != "topic" and not self._is_misplaced(one)
        }

    def _is_misplaced(self, adjunct: Adjunct) -> bool:
        """A place with another preposition than most writers give it: "in a stage"."""
        usual, *_ = self._usage.settings.get(adjunct.participant.noun, [adjunct.preposition])
        return adjunct.role == "place" and adjunct.preposition != usual

    def _extensions(self, subjects: Subjects, action: Action, row: int, adjuncts: dict[int, Adjunct]) -> Iterator[int]:
        """Those that captions give this action. Any complete action may take a place that they give its verb."""
        allowed = set(self._table.action_adjuncts[row])
        is_placed = action.preposition in ("in", "on", "at") or self._lexicon.category(_object(action)) == "place"
        if self._table.stands_alone[row] and action.object and not is_placed:
            allowed.update(self._table.verb_settings.get(action.verb, ()))
        for number in adjuncts.keys() & allowed:
            if _are_several(subjects) or not adjuncts[number].participant.wording:  # "each other" needs two
                yield number

    def _can_do(self, subjects: Subjects, option: Option) -> bool:
        lexicon, (action, row), noun = self._lexicon, option, subjects[0].noun
        is_person = lexicon.is_being(noun) and lexicon.category(noun) != "animal"
        target = action.object
        if target and not target.wording and any(self._repeats(one, target, is_person) for one in subjects):
            return False
        if row < 0:  # only the table knows what animals do, and who does what to a person
            is_open = not self._table.actions and lexicon.is_being(noun)
            return (is_person or is_open) and not (target and lexicon.category(target.noun) == "person")
        doers = self._table.doers[row]
        if ONLY_SEVERAL in doers and not _are_several(subjects):
            return False
        kind = ANY_PERSON if is_person else ANY_ANIMAL if lexicon.category(noun) == "animal" else noun
        if kind == noun and kind not in doers and action == Action(action.verb):
            return any(not doer.startswith("#") for doer in doers) and self._is_typical(noun, action.verb)
        return kind in doers and (len(subjects) == 1 or all(lexicon.is_being(one.noun) for one in subjects))

    def _is_typical(self, thing: str, verb: str) -> bool:
        """Whether text has the thing do this often, and does not do this to it: a flag flies, but a bike is ridden."""
        svo = self._knowledge.svo
        its, anyones = np.exp(svo.log_verb(svo.noun_tokens([thing, "person"]), svo.verb_tokens([verb])))
        is_done_to_it = (verb, None, thing) in self._table.by_phrase or self._lexicon.category(thing) == "place"
        return bool(its >= max(TYPICAL_SHARE, TYPICAL_LIFT * anyones)) and not is_done_to_it

    def _repeats(self, subject: Participant, target: Participant, is_person: bool) -> bool:
        """Whether the object may be the subject over again. One person may act on "another"."""
        if is_person and subject.form == "a":
            return False
        return self._lexicon.are_related(subject.noun, target.noun)

    def _is_of_a_being(self, noun: str) -> bool:
        return self._lexicon.is_being(noun) or self._lexicon.category(noun) == "body"


def _object(action: Action) -> str:
    return action.object.noun if action.object else ""


def _are_several(subjects: Subjects) -> bool:
    return len(subjects) > 1 or subjects[0].form in ("plural", "group")


def _best(shares: np.ndarray, count: int) -> list[int]:
    used = np.flatnonzero(shares)
    return used[largest(shares[used], count)].tolist()


def _interleaved(sources: list[list[Part]]) -> list[Part]:
    """Each source's first, then each one's second, and so on, with none twice."""
    return list(dict.fromkeys(part for group in zip_longest(*sources) for part in group if part is not None))
