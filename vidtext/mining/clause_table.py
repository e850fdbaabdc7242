"""Keeps the parts of captions' clauses that several writers used, and learns which go together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from vidtext.core.clause import Action, Adjunct, Participant
from vidtext.knowledge.clauses import ANY_ANIMAL, ANY_PERSON, ONLY_SEVERAL, ClauseTable
from vidtext.knowledge.function_words import COLOURS, PREPOSITIONS, TOPIC_PREPOSITION
from vidtext.knowledge.lexicon import PLAIN_PEOPLE, Lexicon
from vidtext.mining.caption_clauses import EACH_OTHER, VISIBLE_ADJECTIVES, CaptionClause
from vidtext.mining.senses import is_grave

MAX_ROWS = 1 << 16  # the caption index numbers them in 16 bits
MEDIA = ("cartoon", "movie", "show", "slide", "video", "video game")
# Below these shares, a use is taken for a writer's or the parser's slip.
MIN_COMPLETE_SHARE = 0.25  # of an action's uses, for it to stand with nothing after it
MIN_BARE_SHARE, MIN_INTRANSITIVE_SHARE = 0.04, 0.3  # of a verb's uses, for it to stand alone
MIN_DOER_SHARE = 0.15  # of an action's subjects, or of a thing's uses with a verb: "a bike is riding" is rare
SEVERAL_SHARE = 0.95  # of its subjects, for an action to need several

Key = TypeVar("Key")


class Numbered(NamedTuple):
    """The rows of the table that one caption uses."""

    subjects: set[int]
    actions: set[int]
    adjuncts: set[int]


class ClauseTableBuilder:
    """`sources` has the clauses of each independent source: one clip's captions, or one lone caption."""

    def __init__(self, sources: Iterable[Sequence[CaptionClause]], lexicon: Lexicon, min_sources: int) -> None:
        self._lexicon, self._min_sources = lexicon, min_sources
        self._normal = cache(self._normalise)
        self._uses: Counter[CaptionClause] = Counter()
        self._forms: dict[object, Counter[str]] = defaultdict(Counter)
        counts: list[Counter] = [Counter() for _ in range(4)]
        for clauses in sources:
            normal = [self._normal(clause) for clause in clauses]
            self._uses.update(set(normal))
            for counter, used in zip(counts, self._parts(normal), strict=True):
                counter.update(used)
            self._count_forms(clauses, normal)
        self._subjects, self._actions, self._adjuncts = (self._numbered(counter) for counter in counts[:3])
        self._extensions: Counter[tuple[Action, tuple[str, Participant]]] = counts[3]

    def number(self, clauses: Sequence[CaptionClause]) -> Numbered:
        normal = [self._normal(clause) for clause in clauses]
        subjects, actions, adjuncts, _ = self._parts(normal)
        actions |= {Action(clause.verb) for clause in normal}
        pairs = zip((subjects, actions, adjuncts), (self._subjects, self._actions, self._adjuncts), strict=True)
        return Numbered(*({numbers[key] for key in keys if key in numbers} for keys, numbers in pairs))

    def table(self) -> ClauseTable:
        adjuncts = [Adjunct(self._role(*key), key[0], self._with_form(key, key[1])) for key in self._adjuncts]
        by_action: dict[Action, list[int]] = defaultdict(list)
        by_verb: Counter[tuple[str, int]] = Counter()
        for (action, key), count in self._extensions.most_common():
            if (number := self._adjuncts.get(key)) is not None:
                by_action[action] += [number] * (count >= self._min_sources)
                by_verb[action.verb, number] += count * (adjuncts[number].role in ("place", "medium"))
        settings: dict[str, list[int]] = defaultdict(list)
        for (verb, number), count in by_verb.most_common():
            if count >= self._min_sources:
                settings[verb].append(number)
        doers, stands_alone = self._doers(), self._stands_alone()
        return ClauseTable(
            [[one._replace(form=one.form or self._subject_form(one)) for one in key] for key in self._subjects],
            [key._replace(object=key.object and self._with_form(key, key.object)) for key in self._actions],
            adjuncts,
            [doers[action] for action in self._actions],
            [action in stands_alone for action in self._actions],
            [by_action[action] for action in self._actions],
            dict(settings),
        )

    def _numbered(self, counts: Counter[Key]) -> dict[Key, int]:
        ranked = sorted(
            (key for key in counts if counts[key] >= self._min_sources), key=lambda key: (-counts[key], repr(key))
        )
        return {key: number for number, key in enumerate(ranked[:MAX_ROWS])}

    def _parts(self, clauses: Sequence[CaptionClause]) -> tuple[set, set, set, set]:
        """The subjects, actions, adjuncts, and actions with their adjuncts. Each also counts without attributes."""
        subjects = {clause.subjects for clause in clauses if clause.subjects}
        subjects |= {tuple(one._replace(attribute=None) for one in key) for key in subjects}
        extensions = {(clause.action, clause.adjunct) for clause in clauses if clause.action and clause.adjunct}
        actions = {clause.action for clause in clauses if clause.action}
        actions |= {one._replace(object=one.object._replace(attribute=None)) for one in actions if one.object}
        adjuncts = {adjunct for _, adjunct in extensions}
        adjuncts |= {(one.preposition, one.object) for one in actions if one.preposition and one.object}
        return subjects, actions, adjuncts, extensions

    def _normalise(self, clause: CaptionClause) -> CaptionClause:
        """In the lexicon's words and with no articles, leaving out any part that vidtext may not say."""
        subjects = [self._participant(one) for one in clause.subjects]
        if not all(subjects) or EACH_OTHER in subjects or len({one and one.noun for one in subjects}) < len(subjects):
            subjects = []
        action, adjunct = clause.action, clause.adjunct and self._phrase(*clause.adjunct)
        if action and not all(self._may_say(verb) for verb in (action.verb, action.second_verb) if verb):
            action = None
        if action and action.object:
            phrase = self._phrase(action.preposition, action.object)
            is_misread = self._is_misread(action, action.object)
            action = action._replace(object=phrase[1]) if phrase and not is_misread else None
        return clause._replace(subjects=tuple(filter(None, subjects)), action=action, adjunct=adjunct)

    def _is_misread(self, action: Action, target: Participant) -> bool:
        """A compound noun that the parser took for a verb and its object, or a verb that only repeats its object."""
        is_compound = target.form == "bare" and self._lexicon.is_compound(action.verb, target.noun)
        return not action.preposition and (is_compound or action.verb == target.noun)

    def _may_say(self, verb: str) -> bool:
        return verb in self._lexicon.verbs and not is_grave(verb)

    def _phrase(self, preposition: str | None, said: Participant) -> tuple | None:
        participant = self._participant(said)
        is_known = preposition in (None, TOPIC_PREPOSITION) or preposition in PREPOSITIONS
        return (preposition, participant) if participant and is_known else None

    def _participant(self, said: Participant) -> Participant | None:
        lexicon = self._lexicon
        noun = lexicon.synonyms.get(said.noun, said.noun)
        if said.wording or noun not in lexicon.nouns or not lexicon.nouns[noun].visible:
            return said if said.wording else None
        attribute, is_person = said.attribute, lexicon.category(noun) == "person"
        if attribute in COLOURS:
            attribute = None if is_person else attribute  # of a person, it would be read as their race
        elif attribute not in VISIBLE_ADJECTIVES:
            kind = lexicon.nouns.get(attribute or "")
            is_apt = attribute in MEDIA or noun not in PLAIN_PEOPLE  # "a cartoon man", but not "a suit man"
            attribute = attribute if is_apt and kind and kind.visible and kind.category != "person" else None
        form = said.form if said.form in ("plural", "group") else "plural" if said.form == "own plural" else None
        if lexicon.nouns[noun].mass and not said.count:
            form = None
        return Participant(noun, form, said.count, attribute)

    def _count_forms(self, clauses: Sequence[CaptionClause], normal: Sequence[CaptionClause]) -> None:
        for said, (subjects, _, action, adjunct, *_) in zip(clauses, normal, strict=True):
            pairs: list = list(zip(subjects, said.subjects, strict=False))
            if action and said.action and said.action.object:
                pairs += [(action, said.action.object), ((action.preposition, action.object), said.action.object)]
            if adjunct and said.adjunct:
                pairs.append((adjunct, said.adjunct[1]))
            for key, participant in pairs:
                self._forms[key][participant.form] += 1

    def _with_form(self, key: object, participant: Participant) -> Participant:
        """The article that most writers gave it. Many drop one or point back with "the", so those must be clear."""
        if participant.wording or participant.form == "group":
            return participant
        forms, entry = self._forms[key], self._lexicon.nouns[participant.noun]
        if participant.form == "plural":
            return participant._replace(form="own plural" if forms["own plural"] > forms["plural"] else "plural")
        usual = entry.form if entry.form in ("the", "own") else "bare" if entry.mass else "a"
        votes = {"a": forms["a"], "own": forms["own"] / 2, "the": forms["the"] / 3, "bare": forms["bare"] / 2}
        votes[usual] += 2
        return participant._replace(form=max(votes, key=votes.__getitem__))

    def _subject_form(self, subject: Participant) -> str:
        entry, forms = self._lexicon.nouns[subject.noun], self._forms[subject]
        if entry.mass and forms["bare"] >= forms["a"]:
            return "bare"
        return "the" if entry.form == "the" and forms["the"] > forms["a"] else "a"

    def _role(self, preposition: str, participant: Participant) -> str:
        lexicon, noun = self._lexicon, participant.noun
        if preposition == TOPIC_PREPOSITION:
            return "topic"
        if preposition in ("in", "on") and noun in MEDIA:
            return "medium"
        if preposition in ("in", "on", "at") and lexicon.category(noun) == "place":
            return "place"
        return "instrument" if preposition == "with" and lexicon.category(noun) == "thing" else "complement"

    def _stands_alone(self) -> set[Action]:
        uses: Counter[Action] = Counter()
        complete: Counter[Action] = Counter()
        verbs: Counter[str] = Counter()
        intransitive: Counter[str] = Counter()
        for (_, verb, action, _, is_complete, _), count in self._uses.items():
            verbs[verb] += count
            if action:
                intransitive[verb] += count * bool(not action.passive and (action.preposition or not action.object))
                for one in {action, action._replace(object=action.object and action.object._replace(attribute=None))}:
                    uses[one] += count
                    complete[one] += count * is_complete

        def is_intransitive(verb: str) -> bool:
            bare, total = complete[Action(verb)], verbs[verb]
            return bare >= MIN_BARE_SHARE * total and intransitive[verb] + bare >= MIN_INTRANSITIVE_SHARE * total

        def stands_alone(action: Action) -> bool:
            if action.object or action.passive:
                return complete[action] >= MIN_COMPLETE_SHARE * (1 + bool(action.passive)) * uses[action]
            verbs_said = filter(None, (action.verb, action.second_verb))
            return complete[action] >= self._min_sources and all(map(is_intransitive, verbs_said))

        return set(filter(stands_alone, self._actions))

    def _doers(self) -> dict[Action, list[str]]:
        lexicon = self._lexicon
        doers: dict[Action, Counter[str]] = defaultdict(Counter)
        several: Counter[Action] = Counter()
        asserted: Counter[tuple[str, str]] = Counter()
        as_subject: Counter[tuple[str, str]] = Counter()
        as_object: Counter[tuple[str, str]] = Counter()
        for (subjects, verb, action, _, _, is_asserted), count in self._uses.items():
            if action and action.object and not action.preposition:
                as_object[action.object.noun, verb] += count
            if action and subjects:
                noun = subjects[0].noun
                asserted[noun, verb] += count * is_asserted
                as_subject[noun, verb] += count * (not action.passive)
                kind = (
                    ANY_ANIMAL if lexicon.category(noun) == "animal" else ANY_PERSON if lexicon.is_being(noun) else noun
                )
                for one in {action, action._replace(object=action.object and action.object._replace(attribute=None))}:
                    doers[one][kind] += count
                    several[one] += count * (len(subjects) > 1 or subjects[0].form is not None)

        def can_do(doer: str, action: Action) -> bool:
            count, total = doers[action][doer], doers[action].total()
            if doer in (ANY_PERSON, ANY_ANIMAL):  # in the passive, their feelings would be the other party's
                return not action.passive and (count >= MIN_DOER_SHARE * total or count >= 2 * self._min_sources)
            acts = as_subject[doer, action.verb] >= MIN_DOER_SHARE * as_object[doer, action.verb]
            acts &= asserted[doer, action.verb] >= MIN_DOER_SHARE * as_subject[doer, action.verb]
            return count >= self._min_sources and bool(action.passive or acts)

        def marks(action: Action) -> list[str]:
            total = doers[action].total()
            if not total:  # an imperative
                return [ANY_PERSON] * (not action.passive)
            is_mutual = action.object == EACH_OTHER or several[action] >= SEVERAL_SHARE * (total + 0.5)
            return sorted(doer for doer in doers[action] if can_do(doer, action)) + [ONLY_SEVERAL] * is_mutual

        return {action: marks(action) for action in self._actions}
