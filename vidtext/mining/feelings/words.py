"""Which verbs and nouns get rows in the tables, and the nearest of them for every other word in WordNet."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from vidtext.feelings.index import ACTOR, VERB, PassageIndex
from vidtext.knowledge.lexicon import MINDS
from vidtext.knowledge.svo import SvoModel
from vidtext.knowledge.usage import Usage
from vidtext.mining.senses import actor_types, ancestors, sense_of
from vidtext.mining.wordnet import load_wordnet

# Stories know of consoling and of thieves, which captions seldom name.
STORY_VERBS, STORY_ACTORS = 900, 400
COMMON_VERBS, PHRASES = 600, 9000
PURSUITS = {"follow.v.01", "overtake.v.01", "pursue.v.02", "race.v.02"}
VERB_SENSES = 3


class Words(NamedTuple):
    verbs: dict[str, bool]  # as in StateTables
    common_verbs: list[str]  # these are asked about for each kind of actor
    kinds: dict[str, str]
    phrases: list[tuple[str, str]]  # verbs with their commonest things


def choose_words(svo: SvoModel, usage: Usage, index: PassageIndex) -> Words:
    lexicon, person = svo.lexicon, svo.noun_tokens(["person"])
    nouns = {*lexicon.nouns, *_commonest(index, ACTOR, STORY_ACTORS)}
    kinds = actor_types(nouns, lexicon)
    seen = list(lexicon.verbs)
    verbs = sorted({*seen, *_commonest(index, VERB, STORY_VERBS)})
    by_use = np.argsort(-svo.log_verb(person, svo.verb_tokens(seen)), kind="stable")
    pairs = [(verb, noun) for verb, noun in (pair.split("|") for pair in usage.prepositions) if noun in kinds]
    pairs = [(verb, noun) for verb, noun in pairs if kinds[noun] not in MINDS]
    verb_tokens, noun_tokens = (
        svo.verb_tokens([verb for verb, _ in pairs]),
        svo.noun_tokens([noun for _, noun in pairs]),
    )
    likeliest = np.argsort(-svo.log_probability(person, verb_tokens, noun_tokens), kind="stable")
    return Words(
        {verb: _goes_after(verb) for verb in verbs},
        [seen[place] for place in by_use[:COMMON_VERBS]],
        kinds,
        [pairs[place] for place in likeliest[:PHRASES]],
    )


def nearest_words(verbs: Collection[str], nouns: Collection[str]) -> dict[str, dict[str, str]]:
    """For each other verb and one-word noun, a synonym, or else a more general word, that has a row."""
    wordnet = load_wordnet()
    noun_of = {sense: noun for noun in sorted(nouns, reverse=True) if (sense := sense_of(noun))}
    nearest_verbs = {
        name.replace("_", " "): next((word for word in _related_verbs(name) if word in verbs), None)
        for name in sorted(wordnet.all_lemma_names("v"))
    }
    nearest_nouns = {
        name: next((noun_of[above] for above in ancestors(sense) if above in noun_of), None)
        for name in sorted(wordnet.all_lemma_names("n"))
        if name.isalpha() and (sense := sense_of(name))
    }
    return {
        "verbs": {word: near for word, near in nearest_verbs.items() if near and word not in verbs},
        "nouns": {word: near for word, near in nearest_nouns.items() if near and word not in nouns},
    }


def _commonest(index: PassageIndex, prefix: str, count: int) -> list[str]:
    terms = index.terms[index.frequencies.argsort(kind="stable")[::-1]].tolist()
    return [term.removeprefix(prefix) for term in terms if term.startswith(prefix)][:count]


def _goes_after(verb: str) -> bool:
    senses = load_wordnet().synsets(verb, "v")[:2]
    return any(above.name() in PURSUITS for sense in senses for above in ancestors(sense))


def _related_verbs(name: str) -> Iterator[str]:
    """Each sense's synonyms and then hypernyms; first those words that usually mean just that."""
    wordnet = load_wordnet()
    senses: list[Any] = [lemma.synset() for lemma in wordnet.lemmas(name, "v")[:VERB_SENSES]]
    for usual_senses in (1, VERB_SENSES):
        for sense in senses:
            for above in ancestors(sense)[:3]:
                for other in above.lemma_names():
                    if other != name and above in wordnet.synsets(other, "v")[:usual_senses]:
                        yield other.replace("_", " ")
