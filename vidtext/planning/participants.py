"""Tells whether each participant of a clause has evidence of its own, and whether the clause says a word twice."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from vidtext.core.clause import EXISTS, GROUP_SIZE, NUMBERS, Clause, Participant
from vidtext.core.probability import LIKELY
from vidtext.knowledge.lexicon import GROUPS_OF_PEOPLE, Lexicon
from vidtext.planning.observation import Observation


class Cast(NamedTuple):
    """How many a clause needs in view."""

    people: int
    people_at_once: int  # a man in one shot and a man in the next may be one man
    animals: int


class ClauseReader:
    """It remembers what it has worked out, since most clauses are proposed for clip after clip."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.words, self.cast = lru_cache(50_000)(self._words), lru_cache(50_000)(self._cast)
        self.says_a_word_twice = lru_cache(50_000)(self._says_a_word_twice)
        self._places = lru_cache(50_000)(self._places_of)

    def is_in_view(self, clause: Clause, seen: Observation) -> bool:
        """One actor whom the counter misses may be shown by the test for somebody. A second must be counted."""
        people, at_once, animals = self.cast(clause)
        if people and seen.people[0] < LIKELY and (animals or seen.animals[0] > LIKELY):
            return False
        if animals and seen.animals[0] < LIKELY < seen.people[0] and not people:
            return False
        if people and not seen.pictures_show_people:  # then a finding that tells of a man allows no girl
            named = (one.noun for one in clause.participants if self._lexicon.category(one.noun) == "person")
            if not all(noun == "person" or noun in seen.findings.nouns for noun in named):
                return False
        if people > 1:
            is_in_turn = (people, at_once) == (2, 1)
            if (seen.two_people if is_in_turn else seen.people[min(people, len(seen.people)) - 1]) < LIKELY:
                return False
        if animals > 1 and seen.animals[1] < LIKELY:
            return False
        return len(seen.pictures) == 1 or all(seen.shows_together(*pair) for pair in self._places(clause))

    def _says_a_word_twice(self, clause: Clause) -> bool:
        """As "a baseball player is playing baseball" and "racing in a race" do. "A man" may meet "another man"."""
        target = clause.action.object
        is_mutual = (
            target is not None
            and target.noun == clause.subjects[0].noun
            and self._lexicon.is_being(target.noun)
            and target.noun not in GROUPS_OF_PEOPLE
            and " " not in target.noun
        )
        roots = [
            _root(lemma)
            for role, lemma in self.words(clause)
            if role != "count" and not (is_mutual and role == "object")
        ]
        return len(set(roots)) < len(roots)

    def _words(self, clause: Clause) -> tuple[tuple[str, str], ...]:
        """Each content word's role and lemma, the subject's first."""
        action, lemmas_of = clause.action, self._lexicon.content_lemmas
        verbs = () if action == EXISTS else filter(None, (action.verb, action.second_verb))
        nouns = [*(("subject", one) for one in clause.subjects), ("object", action.object)]
        words = []
        for role, one in [*nouns, *((adjunct.role, adjunct.participant) for adjunct in clause.adjuncts)]:
            if one and not one.is_mutual:
                words += [(role, lemma) for lemma in reversed(lemmas_of(one.wording or one.noun) or (one.noun,))]
                words += [("attribute", lemma) for lemma in lemmas_of(one.attribute or "")]
                words += [("count", word) for word in self._counting_words(one)]
        return (*words, *(("verb", self._lexicon.lemma(verb.split()[0])) for verb in verbs))

    def _counting_words(self, one: Participant) -> list[str]:
        """A plural claims more than its singular does, and a number more still."""
        if one.least_count == 1 or one.wording or one.noun not in self._lexicon.nouns:
            return []
        number = "group" if one.form == "group" else NUMBERS.get(one.count or 0)
        return [self._lexicon.nouns[one.noun].plural, *filter(None, [number])]

    def _places_of(self, clause: Clause) -> list[tuple[str, str]]:
        """The subject's lemma beside that of each place."""
        (_, subject), *others = self.words(clause)
        return [
            (subject, lemma)
            for role, lemma in others
            if role == "place" or (role == "object" and self._lexicon.category(lemma) == "place")
        ]

    def _cast(self, clause: Clause) -> Cast:
        lexicon = self._lexicon
        beings = [one for one in clause.participants if not one.is_mutual and lexicon.is_being(one.noun)]
        animals = [one for one in beings if lexicon.category(one.noun) == "animal"]
        people = [one for one in beings if one not in animals]
        are_alike = any(lexicon.are_related(first.noun, second.noun) for first, second in combinations(people, 2))
        is_pair = are_alike or any(one.is_mutual for one in clause.participants)
        at_once = max([*map(_size, people), 2 * is_pair]) if people else 0
        return Cast(sum(map(_size, people)), at_once, sum(map(_size, animals)))


def _size(one: Participant) -> int:
    return GROUP_SIZE if one.noun in GROUPS_OF_PEOPLE else one.least_count


@lru_cache(50_000)
def _root(lemma: str) -> str:
    """What a verb shares with the nouns for its doer and its doing: "swim", "swimmer", "swimming"."""
    endings = (end for end in ("ing", "er", "or", "e") if lemma.endswith(end) and len(lemma) > len(end) + 2)
    root = lemma.removesuffix(next(endings, ""))
    return root[:-1] if root[-1:] == root[-2:-1] else root
