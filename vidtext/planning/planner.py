"""The default planner: evidence and the SVO model, added in log space."""

from collections.abc import Collection, Sequence

import numpy as np

from vidtext.core.evidence import Evidence
from vidtext.core.ranking import largest
from vidtext.core.triple import Hypothesis, Triple
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.lexicon import ACTORS
from vidtext.planning import consensus
from vidtext.planning.candidates import Candidates, Phrase
from vidtext.planning.scoring import Terms, Weights
from vidtext.planning.support import UNLISTED, gather, promote

KEPT_HYPOTHESES = 300
TRACKED = ("move", "follow")


class Planner:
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
        supports = gather([*self._credible(evidence), *promote(evidence, self._requested)], self.reader)
        broad = [support for name, support in supports.items() if name in self._open_vocabulary]
        specialists = [support for name, support in supports.items() if name not in self._open_vocabulary]
        subjects = self._candidates.subjects(broad, specialists)
        phrases = self._candidates.phrases(subjects, broad, specialists)
        if not phrases:
            return subjects, phrases, np.zeros((len(subjects), 0))
        terms = Terms(self._knowledge, self.weights, subjects, phrases)
        scores = terms.text() + terms.second_actors(broad, specialists)
        for support in broad:
            scores += terms.broad(support)
        for support in specialists:
            scores += terms.specialist(support, broad)
        return subjects, phrases, scores

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        return consensus.choose(hypotheses, count, self._knowledge.lexicon)

    def _credible(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """Without what a specialist all but denies, and without the knife that a tracker sees move beside a cook."""

        def category(label: str) -> str | None:
            return self._knowledge.lexicon.category(self.reader.noun(label))

        kept = [item for item in evidence if item.probability > UNLISTED or item.detector in self._open_vocabulary]
        carried = [i for i in kept if i.subject and i.label in TRACKED and category(i.subject) not in (*ACTORS, None)]
        if carried and any(item.kind == "object" and category(item.label) in ACTORS for item in kept):
            return [item for item in kept if item not in carried]
        return kept
