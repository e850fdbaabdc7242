"""The default planner: the learnt one, which detectors with labels of their own can overrule."""

from collections import defaultdict
from collections.abc import Sequence

from vidtext.core.clause import IN_VIEW, Adjunct, Hypothesis, Participant
from vidtext.core.description import Word
from vidtext.core.evidence import OWN_LABELS, Embedding, Evidence
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.planning import ActorHypotheses, Plan, Wording
from vidtext.planning.closed_vocabulary import consensus
from vidtext.planning.closed_vocabulary.findings import FITTING, UNLISTED, promote_fitting, winners_only
from vidtext.planning.closed_vocabulary.planner import ClosedVocabularyPlanner
from vidtext.planning.details import plan_details
from vidtext.planning.doers import split_by_doer
from vidtext.planning.explanation import Explainer
from vidtext.planning.learnt.planner import LearntPlanner

MIN_ALTERNATIVE = 0.1  # its confidence


class DefaultPlanner:
    def __init__(self, knowledge: Knowledge, wording: Wording, open_vocabulary: bool) -> None:
        """`open_vocabulary` says that some detector scores the whole lexicon, as the learnt planner needs."""
        self._knowledge = knowledge
        self.reader = LabelReader(knowledge)
        self.learnt = LearntPlanner(knowledge, self.reader, wording) if open_vocabulary else None
        self._closed = ClosedVocabularyPlanner(knowledge, self.reader)

    def hypotheses(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = ()) -> list[Hypothesis]:
        scored = [item for item in evidence if item.open_vocabulary and item.is_sighting]
        own = [item for item in self._closed_vocabulary_evidence(evidence) if not self.reader.absent_thing(item.label)]
        if not (self.learnt and scored):
            return self._closed.hypotheses(own, ())
        somebody = any(self._shows_somebody(item) for item in own if not _is_forced_choice(item))
        learnt = self.learnt.hypotheses(scored, embeddings, somebody=somebody)
        own = [item for item in own if not (learnt[0].nobody and item.kind == "activity" and _is_forced_choice(item))]
        if not own:
            return learnt
        return [one._replace(nobody=learnt[0].nobody) for one in self._closed.hypotheses(own, learnt)] or learnt

    def by_doer(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding]) -> list[ActorHypotheses]:
        scored, apart = [item for item in evidence if item.open_vocabulary], []
        for activity, own in split_by_doer(self._closed_vocabulary_evidence(evidence), self.reader):
            named = {self.reader.noun(item.object) for item in own if item.object}
            readings = [
                one
                for one in self.hypotheses([*scored, *own], embeddings)
                if one.triple.subject == self.reader.noun(activity.subject or "")
                and (one.triple.object in named or not self._is_somebody(one.triple.object))
            ]
            # A clause that was made for the whole picture may have both actors in it.
            total = sum(one.probability for one in readings)
            triples = [
                one._replace(probability=one.probability / total, clause=None, confidence=None) for one in readings
            ]
            apart.append(ActorHypotheses(activity, [*scored, *own], triples))
        return apart if all(one.hypotheses for one in apart) else []

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        if not hypotheses or not hypotheses[0].clause:
            chosen = consensus.choose(hypotheses, count, self._knowledge.lexicon)
            return [hypothesis._replace(nobody=hypotheses[0].nobody) for hypothesis in chosen]
        return [hypotheses[0], *(_alternatives(hypotheses)[: count - 1] if count > 1 else ())]

    def plan(self, choice: Hypothesis, evidence: Sequence[Evidence], *, detail: bool) -> Plan:
        explainer = Explainer(self._knowledge, self.reader, choice, evidence)
        clause = choice.clause or explainer.clause(rich=detail)
        words = explainer.words(clause)
        if unsaid := self._unsaid(evidence, words):
            prepositions = zip(("with", "and"), unsaid, strict=False)
            in_view = (Adjunct(IN_VIEW, word, self._in_view(item)) for word, item in prepositions)
            clause = clause._replace(adjuncts=(*clause.adjuncts, *in_view))
            words += (Word(item.label, IN_VIEW, [item]) for item in unsaid)
        confidence = choice.probability if choice.confidence is None else choice.confidence
        if not self.learnt:  # with few labels to choose from, even a doubtful one has no rival, so its doubt must count
            confidence *= explainer.least_probability()
        details = plan_details(clause, evidence, self._knowledge, nobody=choice.nobody) if detail else []
        return Plan(clause, confidence, words + details, tuple(details))

    def _closed_vocabulary_evidence(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """What the detectors with a few chosen labels found, and the user's own labels that fit."""
        own = [item for item in evidence if item.is_sighting and not item.open_vocabulary]
        detected = winners_only([item for item in own if item.detector != OWN_LABELS])
        labels = promote_fitting([item for item in own if item.detector == OWN_LABELS])
        return [item for item in detected if item.probability > UNLISTED] + labels

    def _unsaid(self, evidence: Sequence[Evidence], words: Sequence[Word]) -> list[Evidence]:
        """Up to two likely things that are missing or were seen, but that the clause leaves out. They get no verb."""
        lexicon, said = self._knowledge.lexicon, [word.word for word in words]

        def is_worth_saying(item: Evidence) -> bool:
            noun = self.reader.absent_thing(item.label) or self.reader.noun(item.label)
            known = lexicon.known_noun(noun) or noun
            if self.reader.absent_thing(item.label):  # "no fall" and "no person" only tell that nothing was found
                is_unknown = item.kind == "object" and known not in lexicon.nouns
                return is_unknown or (lexicon.category(noun) in ("thing", "food") and noun not in lexicon.verbs)
            is_new = not any(word == noun or lexicon.are_related(word, known) for word in said)
            return bool(self.learnt) and item.kind != "activity" and is_new and lexicon.category(noun) != "person"

        return [
            item
            for item in self._closed_vocabulary_evidence(evidence)
            if item.probability > FITTING and is_worth_saying(item)
        ][:2]

    def _in_view(self, item: Evidence) -> Participant:
        if absent := self.reader.absent_thing(item.label):
            return Participant(absent, wording=f"no {absent}")
        noun = self.reader.noun(item.label)
        entry = self._knowledge.lexicon.nouns.get(self._knowledge.lexicon.known_noun(noun) or "")
        return Participant(noun, "bare" if entry and entry.mass else "a", item.count or self.reader.count(item.label))

    def _is_somebody(self, noun: str | None) -> bool:
        return noun is not None and self._knowledge.lexicon.is_being(noun)

    def _shows_somebody(self, item: Evidence) -> bool:
        doer = item.subject if item.kind == "activity" else item.label
        return item.probability > 0.5 and (doer is None or self._knowledge.lexicon.is_being(self.reader.noun(doer)))


def _is_forced_choice(item: Evidence) -> bool:
    """A classifier or a list of labels has a winner whatever it is shown, so it is no witness that anybody is there."""
    return bool(item.exclusive) or item.detector == OWN_LABELS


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
