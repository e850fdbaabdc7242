"""Proposes clauses from the parts that similar captions use, and from the labels that were detected."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple, TypeVar

import numpy as np

from vidtext.core.clause import MANY, SHOWN, Action, Adjunct, Clause, Participant, Phrase
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.clauses import ANY_ANIMAL, ANY_PERSON, ONLY_SEVERAL
from vidtext.knowledge.function_words import PATH_PREPOSITIONS, PREPOSITIONS
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.lexicon import PLAIN_PEOPLE
from vidtext.planning.learnt.observation import Observation

# These bound the work, and more gains nothing.
SUBJECTS, ACTIONS, ADJUNCTS = 8, 20, 10
THINGS = 4
TYPICAL_SHARE, TYPICAL_LIFT = 0.04, 5  # of the verbs that text gives a thing; and over its share for a person
MOVEMENT_VERBS, ACTIONS_OF_A_VERB = 3, 4
MAX_RANK_PRODUCT = 130  # of a subject and an action, so that a likely one is tried with many partners
EXTENDED_RANK_PRODUCT = 40  # the same, for those that are tried with an adjunct

Part = TypeVar("Part")


class Option(NamedTuple):
    action: Action
    row: int | None  # in the clause table, if it is there


class Proposer:
    def __init__(self, knowledge: Knowledge, reader: LabelReader) -> None:
        self._lexicon, self._usage, self._table = knowledge.lexicon, knowledge.usage, knowledge.clauses
        self._reader, self._knowledge = reader, knowledge

    def propose(self, seen: Observation) -> list[Clause]:
        """Never empty."""
        actions, adjuncts = self._actions(seen), self._adjuncts(seen)
        proposals, things = [], self._clearest_things(seen)
        for subject_rank, subjects in enumerate(self._subjects(seen, things), start=1):
            possible = (option for option in actions if self._can_do(subjects, option))
            for action_rank, (action, row) in enumerate(islice(possible, MAX_RANK_PRODUCT // subject_rank), start=1):
                is_complete = row is None or self._table.stands_alone[row]
                if is_complete:
                    proposals.append(Clause(subjects, action))
                if row is not None and subject_rank * action_rank <= EXTENDED_RANK_PRODUCT:
                    extensions = self._extensions(subjects, action, row, adjuncts)
                    proposals += (Clause(subjects, action, (adjunct,)) for adjunct in extensions)
        if seen.nobody or not proposals:
            proposals += (Clause((self._as_usually_said(noun),), SHOWN) for noun in things or ["scene"])
        return proposals

    def _clearest_things(self, seen: Observation) -> list[str]:
        """Those that score best, then the likeliest. An intangible one must be at the very top."""
        things = [noun for noun in seen.nouns if not self._is_of_a_being(noun)]
        clearest = sorted(things, key=lambda noun: -seen.nouns[noun].score)[:THINGS]
        found = dict.fromkeys(clearest + things[:THINGS])
        return [noun for noun in found if noun in clearest[:2] or self._lexicon.category(noun) != "abstract"]

    def _subjects(self, seen: Observation, things: list[str]) -> list[tuple[Participant, ...]]:
        """With nobody there, only what is clearly in view may act."""
        lexicon = self._lexicon
        if seen.nobody:
            kinds = dict.fromkeys(kind for noun in things for kind in (noun, lexicon.everyday_kind(noun)))
            plurals = (Participant(noun, "plural") for noun in things if not self._is_mass(noun))
            return [(one,) for one in (*map(self._as_usually_said, kinds), *plurals)]
        sources = [
            [self._table.subject(row) for row in _best(shares, SUBJECTS)] for shares in seen.subject_shares.values()
        ]
        labelled = []
        for noun, (item, _) in seen.nouns.items():
            if item.kind == "object" and lexicon.category(noun) in ("person", "animal"):
                if item.count and not self._is_mass(noun):
                    labelled.append(Participant(noun, "plural", item.count if item.count < MANY else None))
                labelled.append(Participant(noun, "bare" if self._is_mass(noun) else "a"))
        sources.append(list(zip(labelled[:SUBJECTS])))
        if not seen.views:
            sources.append([(Participant(noun, "a"),) for noun in PLAIN_PEOPLE[: 3 if seen.nouns else 1]])
        return [one for one in _interleaved(sources) if self._is_common_noun(one[0].noun)]

    def _is_common_noun(self, noun: str) -> bool:
        """Not "group" alone, which tells of nobody, nor a word for a person that takes no article, which is a name."""
        entry = self._lexicon.nouns.get(noun)
        return noun != "group" and not (entry and entry.category == "person" and (entry.mass or entry.form == "bare"))

    def _as_usually_said(self, noun: str) -> Participant:
        entry = self._lexicon.nouns.get(noun)
        forms = ("plural", "the", "bare") if entry and entry.category == "abstract" else ("plural", "the")
        return Participant(noun, entry.form if entry and entry.form in forms else None)

    def _is_mass(self, noun: str) -> bool:
        return noun in self._lexicon.nouns and self._lexicon.nouns[noun].mass

    def _actions(self, seen: Observation) -> list[Option]:
        reach = 5 * ACTIONS if seen.nobody else ACTIONS  # few suit a thing
        sources = [
            [Option(self._table.action(row), row) for row in _best(shares, reach)]
            for shares in seen.action_shares.values()
        ]
        for ranked in (seen.phrases, seen.phrase_shares):
            labelled = (self._labelled_action(one, seen.phrases[one].evidence.label) for one in islice(ranked, reach))
            sources.append(list(filter(None, labelled)))
        options = _interleaved([*sources, self._movement_actions(seen)])
        return [one for one in options if self._is_sound(one.action, nobody=seen.nobody)]

    def _is_sound(self, action: Action, *, nobody: bool) -> bool:
        """No object repeats its verb. With nobody there, nothing is handled, and nobody is referred to."""
        if action.object is None:  # "driving down" is a preposition that has lost its object
            return not (nobody and action.verb.rpartition(" ")[2] in PATH_PREPOSITIONS)
        if not action.preposition:
            return not nobody and action.object.noun != action.verb
        return not (nobody and self._is_of_a_being(action.object.noun))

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
            return Option(Action(verb, preposition, Participant(target, wording=wording)), None)
        if (row := self._table.by_phrase.get(phrase)) is not None:
            return Option(self._table.action(row), row)
        if target:
            return Option(Action(verb, preposition, Participant(target)), None)
        return None if self._table.actions or self._usage.wants_object(verb) else Option(Action(verb), None)

    def _adjuncts(self, seen: Observation) -> dict[int, Adjunct]:
        rows = [row for shares in seen.adjunct_shares.values() for row in _best(shares, ADJUNCTS)]
        adjuncts = {row: self._table.adjunct(row) for row in rows}
        return {
            row: one
            for row, one in adjuncts.items()
            if not (seen.nobody and self._is_of_a_being(one.participant.noun)) and not self._is_misplaced(one)
        }

    def _is_misplaced(self, adjunct: Adjunct) -> bool:
        """A place with another preposition than most writers give it: "in a stage"."""
        usual, *_ = self._usage.settings.get(adjunct.participant.noun, [adjunct.preposition])
        return adjunct.role == "place" and adjunct.preposition != usual

    def _extensions(
        self, subjects: tuple[Participant, ...], action: Action, row: int, adjuncts: dict[int, Adjunct]
    ) -> Iterator[Adjunct]:
        """Those that captions give this action. Any complete action may take a place that they give its verb."""
        allowed = set(self._table.action_adjuncts[row])
        is_placed = action.preposition in ("in", "on", "at") or self._lexicon.category(_object(action)) == "place"
        if self._table.stands_alone[row] and action.object and not is_placed:
            allowed.update(self._table.verb_settings.get(action.verb, ()))
        said = " ".join([_object(action), *(f"{one.attribute} {one.noun}" for one in subjects)]).split()
        for number, adjunct in adjuncts.items():
            is_mutual = adjunct.participant.wording and not _are_several(subjects)
            if number in allowed and adjunct.participant.noun.split()[-1] not in said and not is_mutual:
                yield adjunct

    def _can_do(self, subjects: tuple[Participant, ...], option: Option) -> bool:
        lexicon, (action, row), noun = self._lexicon, option, subjects[0].noun
        is_person = lexicon.is_being(noun) and lexicon.category(noun) != "animal"
        target = action.object
        if target and not target.wording and any(self._repeats(one, target, is_person) for one in subjects):
            return False
        if target and any(target.noun in (one.attribute, len(subjects) > 1 and one.noun) for one in subjects):
            return False
        if row is None:  # only the table knows who does this to a person
            return lexicon.is_being(noun) and not (target and lexicon.category(target.noun) == "person")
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


def _are_several(subjects: tuple[Participant, ...]) -> bool:
    return len(subjects) > 1 or subjects[0].form in ("plural", "group")


def _best(shares: np.ndarray, count: int) -> list[int]:
    used = np.flatnonzero(shares)
    return used[largest(shares[used], count)].tolist()


def _interleaved(sources: list[list[Part]]) -> list[Part]:
    """Each source's first, then each one's second, and so on, with none twice."""
    return list(dict.fromkeys(part for group in zip_longest(*sources) for part in group if part))
