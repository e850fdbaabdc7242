"""Chooses the lexicon's nouns and verbs, and works out what is known of each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from vidtext.knowledge.inflection import conjugate, plural_of
from vidtext.knowledge.lexicon import MIN_SIMILARITY, Lexicon, Noun, Verb
from vidtext.mining.clauses import Mention, ParsedClause
from vidtext.mining.forms import is_mass, likely_forms
from vidtext.mining.lemmas import frequency, noun_lemma
from vidtext.mining.senses import (
    ancestors,
    can_be_seen,
    category_of,
    choose_senses,
    plain_sense,
    sense_of,
    travels,
    verb_senses,
)
from vidtext.mining.similarity import verb_synonyms, wup_matrix
from vidtext.mining.wordnet import load_wordnet

OWN_WORD_SHARE = 0.25
FAMILY_SIZE = 150  # a family closes once its nouns have this many uses,
FAMILY_SHARE = 40  # each noun adding at most this many, so that no noun is a family alone


def min_count(clauses: Counter[ParsedClause], per_million: float) -> int:
    """Rare findings in a large corpus are mostly the parser's mistakes. In a small one, they are all there is."""
    return max(1, math.ceil(clauses.total() * per_million / 1e6))


def build_lexicon(clauses: Counter[ParsedClause], words: Mapping[str, int]) -> Lexicon:
    """`words` counts every word of the corpora, parsed or not."""
    subjects: dict[str, Counter[Mention]] = defaultdict(Counter)
    objects: dict[str, Counter[Mention]] = defaultdict(Counter)
    contexts: dict[str, Counter[str]] = defaultdict(Counter, person=Counter())
    for clause, count in clauses.items():
        if mention := clause.subject_mention:
            subjects[mention.lemma][mention] += count
            contexts[mention.lemma][f"subject {clause.verb}"] += count
        if mention := clause.object_mention:
            objects[mention.lemma][mention] += count
            contexts[mention.lemma][f"object {clause.preposition or clause.verb}"] += count
    mentioned = set(_things_mentioned(words, min_count(clauses, 3)))
    senses = choose_senses({noun: contexts[noun] for noun in sorted({*contexts, *mentioned})})
    least = min_count(clauses, 4), min_count(clauses, 15)
    uses = {
        noun: contexts[noun].total()
        for noun, sense in senses.items()
        if noun == "person" or noun in mentioned or contexts[noun].total() >= least[category_of(sense) == "abstract"]
    }
    ranked = sorted(uses, key=lambda noun: (noun != "person", -uses[noun], -words.get(noun, 0), noun))
    leaders = {senses[noun]: noun for noun in reversed(ranked) if plain_sense(senses[noun]) == senses[noun]}
    # Only a word much rarer than its synonym is merged into it, so "bike" stays apart from "motorcycle".
    synonyms = {
        noun: leader
        for noun in ranked
        if (leader := leaders.get(plain_sense(senses[noun]), noun)) != noun
        and (uses[noun] <= OWN_WORD_SHARE * uses[leader] or senses[noun] != senses[leader])
    }
    families = _families({sense: uses[leaders.get(sense, noun)] for noun in ranked if (sense := senses[noun])})

    common = min_count(clauses, 60)

    def entry(noun: str) -> Noun:
        sense, mass = senses[noun], is_mass(senses[noun], objects[noun])
        return Noun(
            plural=plural_of(noun, words),
            category=category_of(sense),
            parents=[leaders[above] for above in ancestors(sense) if leaders.get(above, noun) != noun],
            family=families[sense],
            mass=mass,
            form=likely_forms(objects[noun], mass)[0],
            visible=can_be_seen(noun, sense) and (uses[noun] >= common or _is_unambiguous(noun, sense)),
        )

    return Lexicon({noun: entry(noun) for noun in ranked if noun not in synonyms}, _verbs(clauses), synonyms)


def _is_unambiguous(noun: str, sense: Any) -> bool:
    """Whether a rare noun names something to see, with no other reading as a person, a body part or an adjective."""
    category, head = category_of(sense), noun.split()[-1]
    if category in ("person", "body"):
        return False
    if head != noun:
        return (head_sense := sense_of(head)) is not None and category_of(head_sense) not in {
            "person",
            "body",
        }
    is_mostly_noun = frequency(noun, "a") < 0 or frequency(noun, "n") > frequency(noun, "a")
    return is_mostly_noun and not load_wordnet().synsets(noun, "n")[0].lexname().endswith("body")


def _things_mentioned(words: Mapping[str, int], least: int) -> Iterator[str]:
    """Things that a video may show, though the corpus names them too rarely for the parser to catch one."""
    wordnet = load_wordnet()
    for word in words:
        count = words[word] + words.get(f"{word}s", 0)
        if count < least or len(word) < 3 or frequency(word, "n") < 0 or noun_lemma(word) != (word, False):
            continue
        category = category_of(sense_of(word))
        mostly_a_noun = frequency(word, "n") >= max(frequency(word, "v"), frequency(word, "a"), frequency(word, "r"))
        is_main_sense = sense_of(word) in wordnet.synsets(word, "n")[:1] or count < 10 * least
        if (
            mostly_a_noun
            and is_main_sense
            and (category in ("animal", "vehicle", "food") or (category == "thing" and count >= 4 * least))
        ):
            yield word


def _families(uses: Mapping[Any, int]) -> dict[Any, int]:
    """Cut WordNet's tree, from the leaves up, into groups of relatives with enough text to learn from."""
    waiting: dict[Any, list[Any]] = defaultdict(list, {sense: [sense] for sense in uses})
    tree = {above for sense in uses for above in ancestors(sense)}
    families: dict[Any, int] = {}
    count = 0
    for synset in sorted(tree, key=lambda synset: (-synset.max_depth(), synset.name())):
        members = waiting.pop(synset, [])
        above = sorted(parent for parent in synset.hypernyms() if category_of(parent) == category_of(synset))
        if above and sum(min(uses[member], FAMILY_SHARE) for member in members) < FAMILY_SIZE:
            waiting[above[0]] += members
        elif members:
            families |= dict.fromkeys(members, count)
            count += 1
    return families


def _verbs(clauses: Counter[ParsedClause]) -> dict[str, Verb]:
    uses: Counter[str] = Counter()
    by_several: Counter[str] = Counter()
    for clause, count in clauses.items():
        uses[clause.verb] += count
        by_several[clause.verb] += count * bool(clause.subject_mention and clause.subject_mention.plural)
    least = min_count(clauses, 15), min_count(clauses, 50)
    names = sorted(verb for verb, count in uses.items() if count >= least[" " in verb])
    senses = {name: set(verb_senses(name)) for name in names}
    broader = {name: {above for sense in senses[name] for above in ancestors(sense)[1:]} for name in names}
    similarity, synonyms = wup_matrix(names, "v"), verb_synonyms(names)
    percents = np.where(similarity >= MIN_SIMILARITY, np.round(100 * similarity), 0).astype(np.uint8)
    return {
        name: Verb(
            conjugate(name, "VBZ"),
            conjugate(name, "VBG"),
            travels(name),
            round((by_several[name] + 1) / (uses[name] + 5), 2),
            [names[at] for at in np.flatnonzero(row) if names[at] != name and senses[name] & broader[names[at]]],
            synonyms[name],
            names,
            row,
        )
        for name, row in zip(names, percents, strict=True)
    }
