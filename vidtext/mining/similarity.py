"""Wu-Palmer similarity as WordNet::Similarity gives it: the best pair of senses, under one extra root."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from vidtext.mining.wordnet import load_wordnet


@cache
def _ancestors(word: str, part_of_speech: str) -> dict[Any, tuple[int, int]]:
    """Each synset above any sense of the word, with its depth and its least distance. None is the root."""
    wordnet = load_wordnet()
    entries = wordnet.lemmas(word.replace(" ", "_"), part_of_speech)
    if not entries and " " in word:
        return _ancestors(word.split()[0 if part_of_speech == "v" else -1], part_of_speech)
    found: dict[Any, tuple[int, int]] = {}
    for sense in (entry.synset() for entry in entries):
        above = [(synset.name(), synset.min_depth() + 2, steps) for synset, steps in sense.hypernym_distances()]
        for name, depth, steps in [*above, (None, 1, sense.min_depth() + 1)]:
            found[name] = min(found.get(name, (depth, steps)), (depth, steps))
    return found


def wup_matrix(words: Sequence[str], part_of_speech: str) -> np.ndarray:
    """Each pair's similarity, from 0 to 1. `part_of_speech` is "n" or "v". An unknown word is like itself only."""
    below: dict[tuple[Any, int], dict[int, int]] = defaultdict(dict)
    for index, word in enumerate(words):
        for name, (depth, steps) in _ancestors(word, part_of_speech).items():
            below[name, depth][index] = steps
    matrix = np.equal.outer(np.array(words), np.array(words)).astype(float)
    for (_, depth), members in below.items():
        block, distances = np.ix_(list(members), list(members)), list(members.values())
        matrix[block] = np.maximum(matrix[block], 2 * depth / (2 * depth + np.add.outer(distances, distances)))
    return matrix


def verb_synonyms(verbs: Sequence[str]) -> dict[str, list[str]]:
    """Two verbs are synonyms if one's commonest sense is among the other's two commonest. Rare senses join any two."""
    senses = {verb: [one.synset() for one in load_wordnet().lemmas(verb.replace(" ", "_"), "v")[:2]] for verb in verbs}

    def means(first: str, second: str) -> bool:
        return first != second and bool(senses[first]) and senses[first][0] in senses[second]

    return {verb: [other for other in verbs if means(verb, other) or means(other, verb)] for verb in verbs}


def wup(first: str, second: str, part_of_speech: str) -> float:
    return float(wup_matrix([first, second], part_of_speech)[0, 1])
