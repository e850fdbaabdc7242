"""The content planner of Krishnamoorthy et al. (2013): their equations 1 and 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from vidtext.core.clause import Clause, Hypothesis, Triple
from vidtext.core.evidence import Embedding, Evidence
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.lexicon import PLAIN_PEOPLE
from vidtext.knowledge.svo import SvoModel
from vidtext.planning import ActorHypotheses, Plan
from vidtext.planning.explanation import Explainer

TOP_OBJECTS, TOP_VERBS = 5, 10
KEPT_HYPOTHESES = 200


@dataclass
class PaperPlanner:
    """The defaults are SVO LM(VE). The other choices are its ablations."""

    knowledge: Knowledge
    text_weight: float = 0.5  # w2, and w1 is the rest. At the paper's 1, a detector's many classes swamp the evidence
    expand_verbs: bool = True
    text_model: Literal["svo", "ngram"] = "svo"
    svo: SvoModel | None = None  # in place of the knowledge's own

    def __post_init__(self) -> None:
        self.reader = LabelReader(self.knowledge)

    def top_words(self, evidence: Sequence[Evidence]) -> tuple[dict[str, float], dict[str, float]]:
        """The best objects and verbs, with their probabilities. The paper has no tracks, so it uses none."""
        nouns: dict[str, float] = {}
        verbs: dict[str, float] = {}
        for item in sorted(evidence, key=lambda item: -item.probability):
            if item.is_background:
                continue
            if item.kind == "object" and len(nouns) < TOP_OBJECTS:
                nouns.setdefault(self.reader.noun(item.label), item.probability)
            elif item.kind == "activity" and item.subject is None and len(verbs) < TOP_VERBS:
                verbs.setdefault(self.reader.activity(item.label).verb, item.probability)
        return nouns, verbs

    def hypotheses(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = ()) -> list[Hypothesis]:
        nouns, detected = self.top_words(evidence)
        if not nouns and not detected:
            return []
        nouns = nouns or {"person": 1.0}
        verbs = self._expanded(detected) if detected else dict.fromkeys(self.knowledge.lexicon.verbs, 1.0)
        pairs: list[tuple[str, str | None]] = [(s, o) for s in nouns for o in nouns if s != o]
        pairs = pairs or [(subject, None) for subject in nouns]
        vision = np.outer([nouns[s] * (nouns[o] if o else 1) for s, o in pairs], list(verbs.values())) + 1e-30
        text = np.exp(self._log_text(pairs, list(verbs)))
        # Each score is taken as a share of its best, or the weights would only reflect their different scales.
        scores = (1 - self.text_weight) * vision / vision.max() + self.text_weight * text / text.max()
        best = largest(scores.ravel(), KEPT_HYPOTHESES)
        names, total = list(verbs), scores.flat[best].sum()
        return [
            Hypothesis(Triple(pairs[pair][0], names[verb], None, pairs[pair][1]), float(scores[pair, verb] / total))
            for pair, verb in zip(*np.unravel_index(best, scores.shape), strict=True)
        ]

    def by_doer(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding]) -> list[ActorHypotheses]:
        """The paper's sentence has one clause."""
        return []

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        return list(hypotheses[:count])

    def plan(
        self, choice: Hypothesis, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = (), *, detail: bool
    ) -> Plan:
        """The paper's template has no place for details."""
        clause, choice = Clause.of(choice.triple), choice._replace(text_probabilities=self._text_shares(choice.triple))
        words = Explainer(self.knowledge.lexicon, self.reader, choice, evidence).words(clause)
        least = min((word.evidence[0].probability for word in words if word.evidence), default=1.0)
        return Plan(clause, choice.probability * least, words)

    def _text_shares(self, triple: Triple) -> tuple[tuple[str, float], ...]:
        """The SVO model's probability for each word, given those before it."""
        if self.text_model == "ngram":
            return ()
        svo = self.svo or self.knowledge.svo
        actor, thing = svo.noun_tokens([triple.subject, triple.object])[:, None]
        action = svo.verb_tokens([triple.verb])
        logs = svo.log_subject(actor), svo.log_verb(actor, action), svo.log_object(actor, action, thing)
        return tuple(zip(("subject", "verb", "object"), np.exp(np.concatenate(logs)).tolist(), strict=True))

    def _expanded(self, detected: dict[str, float]) -> dict[str, float]:
        verbs = dict(detected)
        for verb, probability in detected.items():
            entry = self.knowledge.lexicon.verbs.get(verb) if self.expand_verbs else None
            for similar, similarity in entry.similar.items() if entry else ():
                if " " not in similar:  # the template has no place for a particle
                    verbs[similar] = max(verbs.get(similar, 0), probability * similarity)
        return verbs

    def _log_text(self, pairs: list[tuple[str, str | None]], verbs: list[str]) -> np.ndarray:
        if self.text_model == "ngram":
            texts = [f"{subject} {verb} {target or ''}" for subject, target in pairs for verb in verbs]
            return self.knowledge.ngrams.log_probabilities(texts).reshape(len(pairs), -1)
        svo = self.svo or self.knowledge.svo
        subjects, objects = (svo.noun_tokens(nouns)[:, None] for nouns in zip(*pairs, strict=True))
        tokens = svo.verb_tokens(verbs)
        scores = svo.log_probability(subjects, tokens, objects)
        # The paper reduces the text's nouns to the detector's classes, so what men and women do, a person does.
        by_person = [subject == "person" for subject, _ in pairs]
        people = svo.noun_tokens([noun for noun in PLAIN_PEOPLE if noun in self.knowledge.lexicon.nouns])
        scores[by_person] = np.logaddexp.reduce(svo.log_probability(people[:, None, None], tokens, objects[by_person]))
        return scores
