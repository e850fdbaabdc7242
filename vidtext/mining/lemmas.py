"""Reduces words to base forms that WordNet knows, which also drops the parser's noise."""

from functools import cache

from vidtext.knowledge.function_words import PARTICLES
from vidtext.knowledge.inflection import base_forms
from vidtext.mining.wordnet import load_wordnet


@cache
def frequency(lemma: str, part_of_speech: str) -> int:
    """How often WordNet's tagged corpus uses the word; -1 if WordNet does not have it."""
    entries = load_wordnet().lemmas(lemma.replace(" ", "_"), part_of_speech)
    common = [entry for entry in entries if entry.name().islower()]
    return sum(entry.count() for entry in common) if common else -1


@cache
def verb_lemma(word: str, particle: str | None = None) -> str | None:
    # The dictionary comes first, since WordNet's suffix rules can err: they make "singe" of "singing".
    candidates = base_forms(word, "VERB") or [load_wordnet().morphy(word, "v")]
    lemma = next((lemma for lemma in candidates if lemma and frequency(lemma, "v") >= 0), None)
    return f"{lemma} {particle}" if lemma and particle in PARTICLES else lemma


@cache
def noun_lemma(word: str, noun_before: str | None = None, word_before: str | None = None) -> tuple[str, bool] | None:
    """The singular, joined to the word before where WordNet has the pair, and whether `word` is plural."""
    if word in ("people", "peoples"):
        return "person", True
    candidates = [*base_forms(word, "NOUN"), load_wordnet().morphy(word, "n")]
    # Of several singulars, the commonest wins: "leaves" is "leaf", not "leave".
    known = [lemma for lemma in candidates if lemma and frequency(lemma, "n") >= 0]
    lemma = (
        max(known, key=lambda lemma: (lemma != word, frequency(lemma, "n")), default=None)
        if known[:1] != [word]
        else word
    )
    if lemma is None or len(lemma) < 2 or not lemma.replace("-", "").isalpha():
        return None
    # A common adjective never joins its noun: "polar bear" is one noun, but "young man" is not.
    is_kind = word_before and (noun_before or not _describes(word_before))
    if is_kind and frequency(compound := f"{word_before} {lemma}", "n") >= 0:
        return compound, lemma != word
    return lemma, lemma != word


def _describes(adjective: str) -> bool:
    return frequency(adjective, "a") > 20 and adjective != "hot"
