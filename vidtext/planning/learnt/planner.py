"""Observes, proposes, and scores."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from vidtext.core.clause import Hypothesis
from vidtext.core.evidence import Embedding, Evidence
from vidtext.core.probability import sigmoid
from vidtext.knowledge import Knowledge
from vidtext.knowledge.clauses import ANY_ANIMAL, ANY_PERSON, ONLY_SEVERAL
from vidtext.knowledge.fitted import FittedWeights
from vidtext.knowledge.labels import LabelReader
from vidtext.models.siglip import Encoder, pool
from vidtext.planning import Wording
from vidtext.planning.learnt.features import Candidates, Features, clause_columns
from vidtext.planning.learnt.observation import Observation
from vidtext.planning.learnt.proposals import Proposer
from vidtext.planning.learnt.similar_captions import SimilarCaptions

KEPT_HYPOTHESES = 100
WITNESSING_VERB = 0.2  # its probability


class LearntPlanner:
    def __init__(
        self, knowledge: Knowledge, reader: LabelReader, wording: Wording, weights: FittedWeights | None = None
    ) -> None:
        self._weights = weights = weights or knowledge.fitted
        self._table, self._reader, index = knowledge.clauses, reader, knowledge.captions
        self._similar = SimilarCaptions(index, weights.retrieval, weights.other_pictures) if index else None
        self._proposer = Proposer(knowledge, reader)
        self._features = Features(knowledge, wording, self._similar, weights.word_model)

    def hypotheses(
        self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding], *, somebody: bool = False
    ) -> list[Hypothesis]:
        """`somebody` says that another detector has seen a person or an animal."""
        seen = self.observe(evidence, embeddings, somebody=somebody)
        candidates = self.candidates(seen)
        scorers = self._weights.scorers["with captions" if seen.views else "labels only"]
        columns = clause_columns(candidates, scorers)
        scores, confidences = scorers.clauses(columns)[:, 0], sigmoid(scorers.confidence(columns)[:, 0])
        verbs, moving = [clause.action.verb for clause in candidates.proposals], columns["verb in motion"]
        ranked = np.argsort(-scores, kind="stable").tolist()
        each_verbs_best = {verbs[place]: place for place in reversed(ranked) if moving[place]}
        kept = {*ranked[:KEPT_HYPOTHESES], *each_verbs_best.values()}
        best = [place for place in ranked if place in kept]
        odds = np.exp(scores[best] - scores.max())
        shares = {}
        if seen.views:
            shares = dict(
                zip(candidates.words, np.exp(candidates.word_features["share in clips"]).tolist(), strict=True)
            )
        clauses = [candidates.proposals[place] for place in best]
        numbers = zip(
            *(values.tolist() for values in (odds / odds.sum(), confidences[best], moving[best])), strict=True
        )
        return [
            Hypothesis(clause.triple, probability, clause, confidence, seen.nobody, shares, in_motion)
            for clause, (probability, confidence, in_motion) in zip(clauses, numbers, strict=True)
        ]

    def observe(
        self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding], *, somebody: bool = False
    ) -> Observation:
        frames = [embedding for embedding in embeddings if embedding.encoder == Encoder.name]
        seen = Observation(nobody=bool(frames) and not somebody and not self._weights.shows_somebody(frames))
        seen.add_labels(evidence, self._reader)
        seen.nobody = seen.nobody and not self._moves_like_somebody(seen)
        if frames and self._similar:
            mean, table = self._weights.mean_picture, self._table
            seen.picture = pool(frames) - mean
            scenes = np.array([frame.vector - mean for frame in frames])
            seen.views = self._similar.views(seen.picture, scenes, np.array([frame.weight for frame in frames]))
            for view, neighbours in seen.views.items():
                seen.subject_shares[view] = self._similar.mix("subjects", neighbours, len(table.subjects))
                seen.action_shares[view] = self._similar.mix("actions", neighbours, len(table.actions))
                seen.adjunct_shares[view] = self._similar.mix("adjuncts", neighbours, len(table.adjuncts))
                seen.lemma_shares[view] = self._similar.mix("lemmas", neighbours, len(self._similar.index.lemmas) + 1)
        return seen

    def candidates(self, seen: Observation) -> Candidates:
        return self._features.of(self._proposer.propose(seen), seen)

    def _moves_like_somebody(self, seen: Observation) -> bool:
        """Actors too small for a still picture are seen by a likely verb that, in captions, no thing does."""
        for verb, probability in islice(seen.movement_verbs.items(), 1):
            doers = {doer for row in self._table.by_verb.get(verb, ()) for doer in self._table.doers[row]}
            return probability >= WITNESSING_VERB and bool(doers) and doers <= {ANY_PERSON, ANY_ANIMAL, ONLY_SEVERAL}
        return False
