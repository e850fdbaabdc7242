"""Reads which words a clip's captions use, and which they imply."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from nltk.stem import PorterStemmer

from vidtext.core.clause import WordKey
from vidtext.evaluation.captions import plain
from vidtext.knowledge.function_words import DETERMINERS
from vidtext.knowledge.lexicon import Lexicon

BEFORE_A_VERB = {"to", "and", "then", "he", "she", "they", "who", "someone", "people"}
ANYBODY = {"he", "she", "someone", "somebody"}

stem = cache(PorterStemmer().stem)


def word_shares(captions: Sequence[str], lexicon: Lexicon) -> tuple[dict[WordKey, float], dict[WordKey, float]]:
    """The share of captions that use each word, and that imply it, as "lady" implies "woman" and "person"."""
    used, implied = Counter[WordKey](), Counter[WordKey]()
    for keys in (set(word_keys(text, lexicon)) for text in captions):
        used.update(keys)
        implied.update(keys.union(*(_implied_by(*key, lexicon) for key in keys)))
    return tuple({key: count / len(captions) for key, count in counts.items()} for counts in (used, implied))


def _implied_by(word: str, is_verb: bool, lexicon: Lexicon) -> list[WordKey]:
    if is_verb:
        return [(verb, True) for verb in lexicon.verbs[word].synonyms]
    singular = lexicon.singulars.get(word, word)
    nouns = ["person"] if word in ANYBODY else lexicon.generalisations(singular)
    return [
        (lexicon.nouns[noun].plural if singular != word and noun in lexicon.nouns else noun, False) for noun in nouns
    ]


def word_keys(text: str, lexicon: Lexicon) -> list[WordKey]:
    """A word that may be a noun or a verb is told by its ending and by the word before it. A plural gives two keys."""
    keys = []
    for before, word in pairwise(["", *plain(text).split()]):
        lemma = lexicon.lemma(word)
        follows_a_doer = before in BEFORE_A_VERB or lexicon.is_being(lexicon.singulars.get(before, before))
        may_be_noun = word in lexicon.nouns or word in lexicon.singulars
        is_doing = word.endswith("ing") and not (may_be_noun and before in DETERMINERS)  # but "a building"
        is_verb = lemma in lexicon.verbs and (is_doing or follows_a_doer or not may_be_noun)
        keys += [(lemma, is_verb)] + [(word, False)] * (not is_verb and lexicon.singulars.get(word, word) != word)
    return keys


def stems_by_caption(captions: Sequence[str]) -> list[set[str]]:
    return [set(map(stem, plain(text).split())) for text in captions]


def share_using(text: str, stems: Sequence[set[str]]) -> float:
    """The share of captions that have every word of a text, in any form."""
    wanted = set(map(stem, plain(text).split()))
    return sum(wanted <= used for used in stems) / len(stems)
