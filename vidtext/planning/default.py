"""The default planner: evidence and the SVO model, added in log space."""

from collections.abc import Collection, Sequence

import numpy as np

from vidtext.core.clause import Hypothesis, Triple
from vidtext.core.evidence import Evidence
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.planning import Plan, consensus
from vidtext.planning.candidates import Candidates, Phrase
from vidtext.planning.explanation import Explainer
from vidtext.planning.findings import UNLISTED, by_detector, promote_requested
from vidtext.planning.scoring import Scorer, Weights

KEPT_HYPOTHESES = 300


class DefaultPlanner:
    def __init__(
        self, knowledge: Knowledge, open_vocabulary: Collection[str] = (), requested: Collection[str] = ()
    ) -> None:
        """`open_vocabulary` names the detectors that score the whole lexicon; `requested`, the user's own labels."""
        self._knowledge, self._open_vocabulary, self._requested = knowledge, open_vocabulary, requested
        self._candidates = Candidates(knowledge)
        self.weights = Weights()
        self.reader = LabelReader(knowledge)

    def hypotheses(self, evidence: Sequence[Evidence]) -> list[Hypothesis]:
        """Readings of the clip, likeliest first."""
        subjects, phrases, scores = self.scores(evidence)
        if not phrases:
            return []
        best = largest(scores.ravel(), KEPT_HYPOTHESES)
        odds = np.exp(scores.flat[best] - scores.max())
        rows, columns = np.unravel_index(best, scores.shape)
        found = zip(rows.tolist(), columns.tolist(), (odds / odds.sum()).tolist(), strict=True)
        return [Hypothesis(Triple(subjects[row], *phrases[column]), share) for row, column, share in found if share]

    def scores(self, evidence: Sequence[Evidence]) -> tuple[list[str], list[Phrase], np.ndarray]:
        """The candidate subjects and verb phrases, and each pair's log-odds."""
        credible = [item for item in evidence if item.probability > UNLISTED or item.detector in self._open_vocabulary]
        all_findings = by_detector([*credible, *promote_requested(evidence, self._requested)], self.reader)
        open_vocabulary = [findings for name, findings in all_findings.items() if name in self._open_vocabulary]
        closed_vocabulary = [findings for name, findings in all_findings.items() if name not in self._open_vocabulary]
        subjects = self._candidates.subjects(open_vocabulary, closed_vocabulary)
        phrases = self._candidates.phrases(subjects, open_vocabulary, closed_vocabulary)
        if not phrases:
            return subjects, phrases, np.zeros((len(subjects), 0))
        scorer = Scorer(self._knowledge, self.weights, subjects, phrases)
        scores = scorer.text() + scorer.second_actors(open_vocabulary, closed_vocabulary)
        for findings in open_vocabulary:
            scores += scorer.open_vocabulary(findings)
        for findings in closed_vocabulary:
            scores += scorer.closed_vocabulary(findings, open_vocabulary)
        return subjects, phrases, scores

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        return consensus.choose(hypotheses, count, self._knowledge.lexicon)

    def plan(self, choice: Hypothesis, evidence: Sequence[Evidence], *, detail: bool) -> Plan:
        explainer = Explainer(self._knowledge, self.reader, choice.triple, evidence)
        details, detail_words = explainer.details(rich=detail)
        # With few labels to choose from, even a doubtful one has no rival, so its own doubt must count.
        confidence = choice.probability * (1 if self._open_vocabulary else explainer.least_probability())
        return Plan(choice.triple, details, confidence, explainer.main_words() + detail_words)
