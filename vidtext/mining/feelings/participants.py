"""The event model's patterns: who takes part in each verb, and which states the text gives them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vidtext.feelings.index import ACTOR, STATE, VERB
from vidtext.mining.clauses import subject_of
from vidtext.mining.feelings.coreference import Chain, find_chains
from vidtext.mining.lemmas import frequency, verb_lemma

COPULAS = {"appear", "be", "become", "feel", "get", "grow", "look", "remain", "seem", "sound"}
NO_ACTIVITY = {"be", "become", "feel", "have", "seem"}
NEGATIONS = {"hardly", "neither", "never", "no", "not", "n't", "scarcely"}


class Being(NamedTuple):
    """A coreference chain. `terms` are its nouns and states; `roles` are (verb term, subject or object)."""

    sentences: list[int]
    terms: list[str]
    roles: list[tuple[str, str]]


class Passage(NamedTuple):
    sentences: list[list[str]]  # the terms of each
    beings: list[Being]
    token_count: int


def read_passages(docs: list[Any]) -> list[Passage]:
    return [read_passage(doc) for doc in docs]


def read_passage(doc: Any) -> Passage:
    chains = find_chains(doc)
    # One known only by a name or a pronoun is a person.
    nouns = {chain: {ACTOR + noun for noun in chain.nouns or ["person"]} for chain in chains.values()}
    states: dict[Chain, set[str]] = {chain: set() for chain in nouns}
    roles: dict[Chain, set[tuple[str, str]]] = {chain: set() for chain in nouns}
    sentence_of = [number for number, sentence in enumerate(doc.sents) for _ in sentence]
    sentences: list[set[str]] = [set() for _ in doc.sents]
    for token in doc:
        terms = sentences[sentence_of[token.i]]
        if token.i in chains and token.pos_ != "PRON":
            terms |= nouns[chains[token.i]]
        if _may_be_state(token):
            terms.add(STATE + token.lower_)
            if (owner := _described_by(token)) is not None and owner.i in chains:
                states[chains[owner.i]].add(STATE + token.lower_)
        if verb := _activity(token):
            terms.add(VERB + verb)
            for role, participant in _participants(token):
                if participant.i in chains:
                    roles[chains[participant.i]].add((VERB + verb, role))
    beings = [
        Being(
            sorted({sentence_of[mention.i] for mention in chain.mentions}),
            sorted(nouns[chain] | states[chain]),
            sorted(roles[chain]),
        )
        for chain in nouns
        if roles[chain]
    ]
    return Passage([sorted(terms) for terms in sentences], beings, len(doc))


def _may_be_state(token: Any) -> bool:
    """An adjective, or one that is tagged as a verb, as "determined" often is."""
    return token.tag_ in ("JJ", "VBN", "VBG", "VBD") and frequency(token.lower_, "a") >= 0


def _described_by(state: Any) -> Any:
    """Whom an adjective describes, as a modifier or after a copula; nobody, if it is denied."""
    if _is_denied(state):
        return None
    if state.dep_ == "amod":
        return state.head
    if state.dep_ == "conj" and _may_be_state(state.head) and not _has_child(state, "nsubj", "nsubjpass", "dobj"):
        return _described_by(state.head)
    if state.dep_ in ("acomp", "attr", "oprd", "xcomp", "ccomp") and state.head.lemma_ in COPULAS:
        return None if _is_denied(state.head) else subject_of(state.head)
    return subject_of(state) if _has_child(state, "auxpass") else None  # "was frightened"


def _activity(token: Any) -> str | None:
    if not token.tag_.startswith("VB") or token.dep_ in ("aux", "auxpass", "amod", "acomp") or _is_denied(token):
        return None
    particle = next((child.lower_ for child in token.children if child.dep_ == "prt"), None)
    verb = verb_lemma(token.lower_, particle)
    return None if verb in NO_ACTIVITY else verb


def _participants(verb: Any) -> Iterator[tuple[str, Any]]:
    passive = verb.tag_ == "VBN" and not any(child.lemma_ == "have" for child in verb.lefts)
    if (subject := subject_of(verb)) is not None:
        yield "object" if passive or _has_child(verb, "auxpass") else "subject", subject
    for child in verb.children:
        nouns = [noun for noun in child.children if noun.dep_ == "pobj"]
        if child.dep_ == "agent":
            yield from (("subject", noun) for noun in nouns)
        elif child.dep_ == "dobj":
            yield "object", child
        elif child.dep_ == "prep" and not passive and not _has_child(verb, "dobj"):  # "ran after the thief"
            yield from (("object", noun) for noun in nouns)


def _has_child(token: Any, *relations: str) -> bool:
    return any(child.dep_ in relations for child in token.children)


def _is_denied(token: Any) -> bool:
    return any(child.lower_ in NEGATIONS for child in token.children)
