"""Hirst and St-Onge's relatedness of two words in WordNet, scaled to run from 0 to 1.

Antonyms are not followed: they would make "happy" a perfect answer for "unhappy".
"""

from functools import cache
from typing import Any

from vidtext.mining.wordnet import load_wordnet

STRONG, MEDIUM, MAX_LINKS = 16, 8, 5
UP, DOWN, ACROSS = "u", "d", "h"
ALLOWED_SHAPES = {"u", "ud", "uh", "uhd", "d", "dh", "h", "hd"}  # a path's directions, with repeats merged
LINKS = {
    UP: ("hypernyms", "member_meronyms", "part_meronyms", "substance_meronyms"),
    DOWN: ("hyponyms", "member_holonyms", "part_holonyms", "substance_holonyms", "causes", "entailments"),
    ACROSS: ("similar_tos", "attributes"),
}


@cache
def hirst_st_onge(first: str, second: str) -> float:
    """The best score of any two senses with the same part of speech."""
    if first == second:
        return 1.0
    scores = (
        _reach(sense).get(other, 0)
        for part in "anvr"
        for sense in _senses(first, part)
        for other in _senses(second, part)
    )
    return max(scores, default=0) / STRONG


@cache
def _senses(word: str, part_of_speech: str) -> list[Any]:
    """Of the word as it is written: "excited" is not the verb "excite"."""
    return [lemma.synset() for lemma in load_wordnet().lemmas(word.replace(" ", "_"), part_of_speech)]


@cache
def _neighbours(sense: Any, direction: str) -> list[Any]:
    return [other for link in LINKS[direction] for other in getattr(sense, link)()]


@cache
def _reach(start: Any) -> dict[Any, int]:
    """The score of every sense that an allowed path leads to."""
    scores = dict.fromkeys([start, *_neighbours(start, ACROSS)], STRONG)
    seen = frontier = {(start, "")}
    for length in range(1, MAX_LINKS + 1):
        frontier = {
            (other, longer)
            for sense, shape in frontier
            for direction in LINKS
            if (longer := shape.removesuffix(direction) + direction) in ALLOWED_SHAPES
            for other in _neighbours(sense, direction)
        } - seen
        seen = seen | frontier
        for sense, shape in frontier:
            scores[sense] = max(scores.get(sense, 0), MEDIUM - length - (len(shape) - 1))
    return scores
