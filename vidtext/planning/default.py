"""The default planner: the learnt one, which detectors with labels of their own can overrule."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

from vidtext.core.clause import IN_VIEW, Adjunct, Hypothesis, Participant
from vidtext.core.description import Word
from vidtext.core.evidence import DETAIL_KINDS, OWN_LABELS, Embedding, Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.planning import Plan, Wording
from vidtext.planning.closed_vocabulary import consensus
from vidtext.planning.closed_vocabulary.findings import FITTING, UNLISTED, promote_fitting, winners_only
from vidtext.planning.closed_vocabulary.planner import ClosedVocabularyPlanner
from vidtext.planning.details import plan_details
from vidtext.planning.explanation import Explainer
from vidtext.planning.learnt.planner import LearntPlanner

MIN_ALTERNATIVE = 0.1  # its confidence


class DefaultPlanner:
    def __init__(self, knowledge: Knowledge, wording: Wording, open_vocabulary: Collection[str]) -> None:
        """`open_vocabulary` names the detectors that score the whole lexicon."""
        self._knowledge, self._open_vocabulary = knowledge, open_vocabulary
        self.reader = LabelReader(knowledge)
        self.learnt = LearntPlanner(knowledge, self.reader, wording) if open_vocabulary else None
        self._closed = ClosedVocabularyPlanner(knowledge, self.reader)

    def hypotheses(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = ()) -> list[Hypothesis]:
        scored = [item for item in evidence if item.detector in self._open_vocabulary and item.kind not in DETAIL_KINDS]
        own = [item for item in self._own(evidence) if not self.reader.absent_thing(item.label)]
        if not (self.learnt and scored):
            return self._closed.hypotheses(own, ())
        detected = (item for item in own if item.detector != OWN_LABELS)
        learnt = self.learnt.hypotheses(scored, embeddings, somebody=any(map(self._shows_somebody, detected)))
        if not own:
            return learnt
        return [one._replace(nobody=learnt[0].nobody) for one in self._closed.hypotheses(own, learnt)] or learnt

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        if not hypotheses or not hypotheses[0].clause:
            chosen = consensus.choose(hypotheses, count, self._knowledge.lexicon)
            return [hypothesis._replace(nobody=hypotheses[0].nobody) for hypothesis in chosen]
        return [hypotheses[0], *(_alternatives(hypotheses)[: count - 1] if count > 1 else ())]

    def plan(self, choice: Hypothesis, evidence: Sequence[Evidence], *, detail: bool) -> Plan:
        explainer = Explainer(self._knowledge, self.reader, choice, evidence)
        clause = choice.clause or explainer.clause(rich=detail, trusted=lambda name: name not in self._open_vocabulary)
        words = explainer.words(clause)
        if unsaid := self._unsaid(evidence, words):
            clause = clause._replace(adjuncts=(*clause.adjuncts, Adjunct(IN_VIEW, "with", self._in_view(unsaid))))
            words.append(Word(unsaid.label, IN_VIEW, [unsaid]))
        confidence = choice.probability if choice.confidence is None else choice.confidence
        if not self.learnt:  # with few labels to choose from, even a doubtful one has no rival, so its doubt must count
            confidence *= explainer.least_probability()
        details = plan_details(clause, evidence, self._knowledge, nobody=choice.nobody) if detail else []
        return Plan(clause, confidence, words + details, tuple(details))

    def _own(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """What the detectors with a few chosen labels found, and the user's own labels that fit."""
        own = [
            item for item in evidence if item.detector not in self._open_vocabulary and item.kind not in DETAIL_KINDS
        ]
        detected = winners_only([item for item in own if item.detector != OWN_LABELS])
        labels = promote_fitting([item for item in own if item.detector == OWN_LABELS])
        return [item for item in detected if item.probability > UNLISTED] + labels

    def _unsaid(self, evidence: Sequence[Evidence], words: Sequence[Word]) -> Evidence | None:
        """A likely absence, or a likely thing from a detector of which nothing else is said. Neither gets a verb."""
        lexicon, likely = self._knowledge.lexicon, [item for item in self._own(evidence) if item.probability > FITTING]

        def is_said(item: Evidence) -> bool:
            if item.kind == "activity":
                return any(one.label == item.label for word in words for one in word.evidence)
            noun = self.reader.noun(item.label)
            return any(
                word.word == noun or lexicon.is_kind_of(word.word, lexicon.synonyms.get(noun, noun)) for word in words
            )

        heard = {item.detector for item in likely if is_said(item)}
        absences = (item for item in likely if self.reader.absent_thing(item.label))
        things = (item for item in likely if self.learnt and item.kind == "object" and item.detector not in heard)
        return next(chain(absences, things), None)

    def _in_view(self, item: Evidence) -> Participant:
        if absent := self.reader.absent_thing(item.label):
            return Participant(absent, wording=f"no {absent}")
        noun = self.reader.noun(item.label)
        entry = self._knowledge.lexicon.nouns.get(self._knowledge.lexicon.known_noun(noun) or "")
        return Participant(noun, "bare" if entry and entry.mass else "a", item.count or self.reader.count(item.label))

    def _shows_somebody(self, item: Evidence) -> bool:
        doer = item.subject if item.kind == "activity" else item.label
        return item.probability > 0.5 and (doer is None or self._knowledge.lexicon.is_being(self.reader.noun(doer)))


def _alternatives(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Each differs in what is done. Other verbs come first, by their share of the readings or of what moves."""
    shares: dict[str, float] = defaultdict(float)
    by_verb: dict[str, Hypothesis] = {}
    by_action: dict[tuple[str, str | None], Hypothesis] = {}
    for hypothesis in hypotheses:
        _, verb, _, target = hypothesis.triple
        shares[verb] += hypothesis.probability
        by_verb.setdefault(verb, hypothesis)
        by_action.setdefault((verb, target), hypothesis)

    def share(hypothesis: Hypothesis) -> float:
        verb = hypothesis.triple.verb
        return max(shares[verb], hypothesis.in_motion) if by_verb[verb] is hypothesis else hypothesis.probability

    others = (one for one in list(by_action.values())[1:] if max(one.confidence or 0, one.in_motion) >= MIN_ALTERNATIVE)
    return sorted(others, key=share, reverse=True)
