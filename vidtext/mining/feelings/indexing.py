"""Builds the index of passages, and weighs its unigrams, bigrams and trigrams by deleted interpolation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from vidtext.feelings.index import ACTOR, NEIGHBOURHOODS, ROLES, STATE, VERB, Lists, PassageIndex
from vidtext.mining.feelings.participants import Passage
from vidtext.mining.wordnet import load_wordnet

MAX_TERMS = 12_000  # the commonest


def build_index(passages: Sequence[Passage], states: Iterable[str]) -> PassageIndex:
    sentences = [terms for passage in passages for terms in passage.sentences]
    terms = [term for term, _ in Counter(term for terms in sentences for term in terms).most_common(MAX_TERMS)]
    numbers = {term: number for number, term in enumerate(terms)}

    def numbered(rows: Iterable[Iterable[str]]) -> Lists:
        return Lists.of([sorted(numbers[term] for term in row if term in numbers) for row in rows])

    lengths = np.array([len(passage.sentences) for passage in passages], int)
    starts = lengths.cumsum() - lengths
    beings = [(start, being) for start, passage in zip(starts, passages, strict=True) for being in passage.beings]
    index = PassageIndex(
        terms=np.array(terms, str),
        token_count=np.array(sum(passage.token_count for passage in passages)),
        passage_lengths=lengths,
        sentence_terms=numbered(sentences),
        being_sentences=Lists.of([[start + place for place in being.sentences] for start, being in beings]),
        being_terms=numbered(being.terms for _, being in beings),
        being_roles=Lists.of(
            [
                [2 * numbers[verb] + ROLES.index(role) for verb, role in being.roles if verb in numbers]
                for _, being in beings
            ]
        ),
        synonyms=numbered(map(_synonyms, terms)),
        lambdas=np.zeros(0),
    )
    state_terms = [numbers[STATE + state] for state in states if STATE + state in numbers]
    return replace(index, lambdas=np.array([_lambdas(index, kind, state_terms) for kind in NEIGHBOURHOODS]))


def deleted_interpolation(counts: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """Brants's votes for three weights. A column holds a trigram's unigram, bigram and own count.

    A trigram votes, as often as it occurs, for the order that predicts it best once it is left out.
    """
    left_out = (counts - 1) / np.maximum(contexts - 1, 1)
    return np.bincount(left_out.argmax(axis=0), counts[2], minlength=3)


def _lambdas(index: PassageIndex, kind: str, state_terms: list[int]) -> np.ndarray:
    actor_terms = np.flatnonzero(np.strings.startswith(index.terms, ACTOR))
    votes = np.ones(3)
    for verb in np.flatnonzero(np.strings.startswith(index.terms, VERB)):
        size, owners, terms = index.around(int(verb), kind)
        present = csc_array((np.ones(len(terms)), (owners, terms)), shape=(size, len(index.terms)))
        actors, states = present[:, actor_terms], present[:, state_terms]
        trigrams = (actors.T @ states).tocoo()
        counts = index.frequencies[state_terms][trigrams.col], states.sum(axis=0)[trigrams.col], trigrams.data
        contexts = np.broadcast_arrays(index.token_count, size, actors.sum(axis=0)[trigrams.row])
        votes += deleted_interpolation(np.array(counts), np.array(contexts))
    return votes / votes.sum()


def _synonyms(term: str) -> set[str]:
    if not term.startswith(ACTOR):
        return set()
    sense = load_wordnet().synsets(term.removeprefix(ACTOR), "n")[0]
    return {ACTOR + name for name in sense.lemma_names()} - {term}
