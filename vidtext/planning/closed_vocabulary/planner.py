"""Combines the nouns and verbs of closed-vocabulary detectors into triples that text finds plausible."""

from collections.abc import Sequence

import numpy as np

from vidtext.core.clause import SHOWN, Hypothesis, Triple
from vidtext.core.evidence import Evidence
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.planning.closed_vocabulary.candidates import Candidates
from vidtext.planning.closed_vocabulary.findings import Findings, by_detector
from vidtext.planning.closed_vocabulary.scoring import Scorer

KEPT_HYPOTHESES = 300


class ClosedVocabularyPlanner:
    def __init__(self, knowledge: Knowledge, reader: LabelReader) -> None:
        self._knowledge, self._reader = knowledge, reader

    def hypotheses(self, evidence: Sequence[Evidence], prior: Sequence[Hypothesis]) -> list[Hypothesis]:
        """`prior` is the learnt planner's view of the same clip, if it has one. A triple of its keeps its clause."""
        all_findings = list(by_detector(evidence, self._reader).values())
        if not prior and (shown := self._only_shown(all_findings)):
            return shown
        candidates = Candidates(self._knowledge, all_findings, prior)
        subjects = candidates.subjects()
        if not (phrases := candidates.phrases(subjects)):
            return []
        scorer = Scorer(self._knowledge, subjects, phrases, prior)
        if not (detected := scorer.detected(all_findings)).any() and prior:
            return list(prior)
        scores = scorer.plausibility(all_findings) + detected
        best = largest(scores.ravel(), KEPT_HYPOTHESES)
        odds = np.exp(scores.flat[best] - scores.max())
        learnt = {hypothesis.triple: hypothesis for hypothesis in reversed(prior)}
        places = zip(*np.unravel_index(best, scores.shape), strict=True)
        triples = [Triple(subjects[row], *phrases[column]) for row, column in places]
        return [
            learnt.get(triple, Hypothesis(triple, 0))._replace(probability=share)
            for triple, share in zip(triples, (odds / odds.sum()).tolist(), strict=True)
            if share
        ]

    def _only_shown(self, all_findings: Sequence[Findings]) -> list[Hypothesis]:
        """With no activity and nobody seen, nobody is made up to use the things."""
        odds = {noun: np.exp(found.strength) for one in all_findings for noun, found in one.nouns.items()}
        if any(one.actions for one in all_findings) or any(map(self._knowledge.lexicon.is_being, odds)):
            return []
        ranked = sorted(odds, key=lambda noun: -odds[noun])[:KEPT_HYPOTHESES]
        total = sum(odds[noun] for noun in ranked)
        return [Hypothesis(Triple(noun, SHOWN.verb), float(odds[noun] / total)) for noun in ranked]
