"""The models of Tran, Surdeanu and Cohen (2014): baselines, vec, neighbourhoods and the ensemble."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from vidtext.feelings.index import ACTOR, NEIGHBOURHOODS, STATE, VERB, PassageIndex
from vidtext.feelings.model import Answer, Model, Part, Query, normalized, pruned
from vidtext.feelings.names import Names
from vidtext.feelings.word_vectors import WordVectors
from vidtext.knowledge import Knowledge

MODELS = ("unif", "freq", "vec", *NEIGHBOURHOODS, "ens")
# As in the paper, these come from the four pilot videos: see scripts/tune_paper_feelings.py.
GAMMAS = dict.fromkeys(NEIGHBOURHOODS, 0.8) | {"event": 0.9, "vec": 0.15, "unif": 1.0, "freq": 1.0}
VEC_LAMBDA = 0.75
REMEMBERED_PARTS = 4096


class PaperModels:
    """Builds the models over one list of states. They share the index and the vectors, read on first use."""

    def __init__(self, knowledge: Knowledge, names: Names, states: Sequence[str]) -> None:
        self._knowledge, self._names, self.states = knowledge, names, list(states)

    def build(self, name: str, *, gamma: float | None = None, vec_lambda: float = VEC_LAMBDA) -> Model:
        if name == "ens":
            return _Ensemble([self.build("event"), self.build("vec")])
        scores = {
            "unif": lambda part: np.ones(len(self.states)),
            "freq": lambda part: self._state_counts(self._index.frequencies),
            "vec": lambda part: self._vec(part, vec_lambda),
        }.get(name, lambda part: self._neighbourhood(part, name))
        return _Pruned(self.states, scores, gamma or GAMMAS[name])

    def _vec(self, part: Part, vec_lambda: float) -> np.ndarray:
        """Back-off interpolation of the activity's closeness to each state with that of (activity, actor)."""

        def level(*context: str) -> np.ndarray:
            cosines = self._state_vectors @ self._vectors.sum_of(context)
            return normalized(np.exp(cosines + 1) - 1)

        verb = next((verb for verb in self._names.verbs_like(part.verb) if verb in self._vectors), "")
        with_actor = np.mean([level(verb, *actor.split()) for actor in self._synonyms(part.actor)], axis=0)
        return vec_lambda * level(verb) + (1 - vec_lambda) * with_actor

    def _neighbourhood(self, part: Part, kind: str) -> np.ndarray:
        """P(state | activity, actor), interpolated from unigrams, bigrams and trigrams."""
        index = self._index
        lambdas = index.lambdas[NEIGHBOURHOODS.index(kind)]
        scores = lambdas[0] * self._state_counts(index.frequencies) / index.token_count
        verb = next((verb for verb in self._names.verbs_like(part.verb) if VERB + verb in index.numbers), None)
        if verb is None:
            return scores
        size, owners, terms = index.around(index.numbers[VERB + verb], kind, part.role)

        def share(found: np.ndarray, among: int) -> np.ndarray:
            return self._state_counts(np.bincount(found, minlength=len(index.terms))) / max(among, 1)

        scores = scores + lambdas[1] * share(terms, size)
        tuples = []
        for actor in self._synonyms(part.actor):
            with_actor = owners[terms == index.numbers.get(ACTOR + actor, -1)]
            trigrams = share(terms[np.isin(owners, with_actor)], len(with_actor))
            tuples.append(normalized(scores + lambdas[2] * trigrams))
        return np.mean(tuples, axis=0)

    def _synonyms(self, actor: str) -> list[str]:
        index = self._index
        known = next((noun for noun in self._names.nouns_like(actor) if ACTOR + noun in index.numbers), None)
        if known is None:
            return [actor]
        others, _ = index.synonyms.gather(np.array([index.numbers[ACTOR + known]]))
        return [known, *(term.removeprefix(ACTOR) for term in index.terms[others].tolist())]

    def _state_counts(self, term_counts: np.ndarray) -> np.ndarray:
        return np.where(self._state_terms >= 0, term_counts[self._state_terms], 0)

    @cached_property
    def _state_terms(self) -> np.ndarray:
        return np.array([self._index.numbers.get(STATE + state, -1) for state in self.states])

    @cached_property
    def _state_vectors(self) -> np.ndarray:
        return np.array([self._vectors.sum_of([state]) for state in self.states])

    @cached_property
    def _index(self) -> PassageIndex:
        return self._knowledge.read(PassageIndex.load)

    @cached_property
    def _vectors(self) -> WordVectors:
        return self._knowledge.read(WordVectors.load)


class _Pruned:
    def __init__(self, states: list[str], scores: Callable[[Part], np.ndarray], gamma: float) -> None:
        self.states, self._gamma = states, gamma
        self._scores = lru_cache(REMEMBERED_PARTS)(scores)

    def respond(self, query: Query) -> Answer:
        scores = [self._scores(Part(part.actor, part.verb, part.role)) for part in query.parts]
        by_part = normalized(np.array(scores)) * np.array(list(query.parts.values()))[:, None]
        return Answer(pruned(by_part.sum(axis=0), self._gamma), by_part)

    def lifts(self, part: Part, query: Query) -> dict[str, np.ndarray]:
        return {}


class _Ensemble:
    def __init__(self, members: list[Model]) -> None:
        self.states, self._members = members[0].states, members

    def respond(self, query: Query) -> Answer:
        probabilities, by_part, *_ = zip(*(member.respond(query) for member in self._members), strict=True)
        return Answer(np.mean(probabilities, axis=0), np.mean(by_part, axis=0))

    def lifts(self, part: Part, query: Query) -> dict[str, np.ndarray]:
        return {}
