"""Chooses a clip's tags: the things, places and kinds of footage in view that tell most about it."""

import math
from collections.abc import Iterable
from itertools import islice

import numpy as np

from vidtext.core.description import MAX_TAGS
from vidtext.core.probability import LIKELY
from vidtext.knowledge.function_words import COLOURS
from vidtext.knowledge.lexicon import PLAIN_PEOPLE, Lexicon
from vidtext.planning.findings import Findings
from vidtext.planning.observation import Observation
from vidtext.planning.scoring import Candidates, Scores

LENGTH_POWER = 0.7  # so "tennis court" comes before "tennis" only if "court" tells much too


def taggable(nouns: Iterable[str], seen: Observation, lexicon: Lexicon) -> list[str]:
    """Plain words for people are left to the sentence. A colour is no thing, nor is a word that any clip may get."""

    def is_in_view(noun: str) -> bool:
        if lexicon.is_being(noun):
            return not (seen.nobody or any(lexicon.is_kind_of(one, noun) for one in PLAIN_PEOPLE))
        return noun in seen.nouns or lexicon.category(noun) != "abstract"  # captions also tell of what is heard

    named = (noun for noun in dict.fromkeys(nouns) if lexicon.lemma(noun) == noun and noun not in COLOURS)
    return [noun for noun in named if is_in_view(noun) and any(map(seen.brings_out, lexicon.content_lemmas(noun)))]


def choose_tags(
    candidates: Candidates, scores: Scores, findings: Findings, least_probability: float
) -> dict[str, float]:
    """Findings come first. Of the others, a rare word that many would use tells most. No word is in two of them."""
    probabilities, used = scores.word_probabilities.tolist(), set[int]()
    informations = (candidates.rarities**2 * np.sqrt(scores.word_shares * scores.word_probabilities)).tolist()
    found = ((noun, item.probability) for noun, item in findings.nouns.items() if noun not in PLAIN_PEOPLE)
    tags = {noun: probability for noun, probability in found if probability > LIKELY}
    merits = {
        noun: sum(informations[word] for word in words) / len(words) ** LENGTH_POWER
        for noun, words in candidates.noun_words.items()
    }
    for noun in sorted(merits, key=lambda noun: -merits[noun]):
        words = candidates.noun_words[noun]
        if used.isdisjoint(words) and (one := math.prod(probabilities[word] for word in words)) >= least_probability:
            tags.setdefault(noun, one)
            used.update(words)
    return {noun: round(probability, 3) for noun, probability in islice(tags.items(), MAX_TAGS)}
