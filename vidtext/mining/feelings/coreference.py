"""Groups the mentions of each person or animal in a parsed passage, by name, gender, number and salience."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from vidtext.mining.lemmas import noun_lemma
from vidtext.mining.wordnet import load_wordnet

PRONOUNS = {
    word: agreement
    for agreement, words in {
        "he": "he him his himself",
        "she": "she her hers herself",
        "they": "they them their themselves",
        "I": "i me my myself",
        "we": "we us our ourselves",
        "you": "you your yourself",
    }.items()
    for word in words.split()
}
GENDERED = {
    word: agreement
    for agreement, words in {
        "he": "boy brother father gentleman husband king lad lord man mr. prince sir son uncle",
        "she": "aunt daughter girl lady maiden miss mother mrs. princess queen sister wife woman",
    }.items()
    for word in words.split()
}
GROUPS = {"audience", "army", "couple", "crowd", "family", "police", "team"}
SUBJECTS = ("nsubj", "nsubjpass")
SUBJECT_ADVANTAGE_TOKENS = 15  # a pronoun prefers a subject to another mention that is up to this much nearer


@dataclass(eq=False)
class Chain:
    """One being. `agreement` is the pronoun that fits it, once that is known."""

    agreement: str | None
    nouns: set[str] = field(default_factory=set)
    mentions: list[Any] = field(default_factory=list)


def find_chains(doc: Any) -> dict[int, Chain]:
    """The chain of each token that mentions a being, by the token's position."""
    chains: dict[int, Chain] = {}
    by_name: dict[str, Chain] = {}
    for token in doc:
        if agreement := PRONOUNS.get(token.lower_):
            chain = _antecedent(token, agreement, chains) or Chain(agreement)
            chain.agreement = agreement
        elif token.dep_ != "compound" and (new := _introduced(token)):
            renamed = chains.get(token.head.i) if token.dep_ == "appos" else None  # "Tom, the baker"
            chain = by_name.setdefault(token.lower_, renamed or new)
            chain.nouns |= new.nouns
        else:
            continue
        chain.mentions.append(token)
        chains[token.i] = chain
    return chains


def _introduced(token: Any) -> Chain | None:
    if not token.tag_.startswith("NN"):
        return None
    gender = next(filter(None, (GENDERED.get(word.lower_) for word in (token, *token.lefts))), None)
    lemma, plural = noun_lemma(token.lower_) or (None, False)
    if token.tag_ == "NNP" and not any(child.dep_ in ("det", "poss") for child in token.lefts):
        return Chain(gender)
    if lemma is None or not _is_being(lemma):
        return None
    return Chain("they" if plural or lemma in GROUPS else gender, {lemma})


@cache
def _is_being(noun: str) -> bool:
    sense = load_wordnet().synsets(noun, "n")[0]
    return noun in GROUPS | {"person", "animal"} or sense.lexname() in ("noun.person", "noun.animal")


def _antecedent(pronoun: Any, agreement: str, chains: dict[int, Chain]) -> Chain | None:
    fitting = (agreement, None) if agreement in ("he", "she") else (agreement,)
    rivals = []
    if agreement in ("he", "she", "they") and pronoun.dep_ == "dobj" and "sel" not in pronoun.lower_:
        # A subject and its object are never the same being: "he chased him".
        rivals = [chains.get(child.i) for child in pronoun.head.lefts if child.dep_ in SUBJECTS]
    candidates = [place for place, chain in chains.items() if chain.agreement in fitting and chain not in rivals]
    best = max(
        candidates,
        key=lambda place: place + SUBJECT_ADVANTAGE_TOKENS * (pronoun.doc[place].dep_ in SUBJECTS),
        default=None,
    )
    return None if best is None else chains[best]
