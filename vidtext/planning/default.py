"""The default planner: it observes, proposes clauses, and scores them. It is the same for every detector."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vidtext.core.clause import IN_VIEW, Adjunct, Clause, Grounds, Hypothesis, Participant, Proposal, WordBelief
from vidtext.core.description import Word
from vidtext.core.evidence import Embedding, Evidence
from vidtext.core.probability import LIKELY, softmax
from vidtext.knowledge import Knowledge
from vidtext.knowledge.counting import CountedPicture
from vidtext.knowledge.fitted import FittedWeights
from vidtext.knowledge.labels import LabelReader
from vidtext.knowledge.word_model import WordModel
from vidtext.planning import ActorHypotheses, Plan
from vidtext.planning.details import plan_details, with_found_colours
from vidtext.planning.doers import split_by_doer
from vidtext.planning.explanation import Explainer
from vidtext.planning.findings import taken_as_given
from vidtext.planning.observation import Observation, Observer
from vidtext.planning.participants import ClauseReader
from vidtext.planning.proposals import Proposer
from vidtext.planning.scoring import Candidates, Scorer, Scores, score
from vidtext.planning.similar_captions import SimilarCaptions
from vidtext.planning.tags import choose_tags, taggable
from vidtext.planning.unsaid import unsaid_findings
from vidtext.planning.word_features import WordFeatures

KEPT_HYPOTHESES = 100
MIN_ALTERNATIVE = 0.1  # its confidence


class DefaultPlanner:
    def __init__(
        self,
        knowledge: Knowledge,
        weights: FittedWeights | None = None,
        model: WordModel | None = None,
        similar: SimilarCaptions | None = None,
    ) -> None:
        """Fitting gives its own `weights`, and a word `model` and `similar` captions that leave out a clip's own."""
        self._knowledge, self._lexicon, self._weights = knowledge, knowledge.lexicon, weights or knowledge.fitted
        self.reader, self._clauses = LabelReader(knowledge), ClauseReader(knowledge.lexicon)
        model = model or knowledge.word_model
        if not similar and knowledge.captions:
            similar = SimilarCaptions(knowledge.captions, self._weights.retrieval)
        self.observe = Observer(knowledge, self.reader, self._weights, model, similar).observe
        self._proposer = Proposer(knowledge, self.reader, self._clauses, model)
        self._scorer = Scorer(knowledge, self._clauses, WordFeatures(self._lexicon, similar, model))

    def hypotheses(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = ()) -> list[Hypothesis]:
        seen = self.observe(evidence, embeddings)
        return self.ranked(candidates, seen) if (candidates := self.candidates(seen)) else []

    def candidates(self, seen: Observation) -> Candidates | None:
        if not (proposals := self._saying_what_is_sure(self._proposer.propose(seen), seen)):
            return None
        nouns = (*self._proposer.pictured_nouns(seen), *seen.nouns) if seen.pictures else ()
        return self._scorer.candidates(proposals, seen, taggable(nouns, seen, self._lexicon))

    def ranked(self, candidates: Candidates, seen: Observation) -> list[Hypothesis]:
        """The best clauses, and the best for each verb that was seen in motion."""
        weights, proposals = self._weights, candidates.proposals
        scores = score(candidates, weights.scorers["with captions" if seen.shares else "without captions"])
        merits = scores.merits
        order = np.argsort(-merits, kind="stable").tolist()
        by_clause = {proposals[place].clause: place for place in reversed(order)}
        by_verb = {proposals[place].clause.action.verb: place for place in reversed(order)}
        kept = {*order[:KEPT_HYPOTHESES], *(by_verb[verb] for verb in seen.movement_verbs if verb in by_verb)}
        best = [place for place in order if place in kept and by_clause[proposals[place].clause] == place]
        grounds, hypotheses = self._grounds(candidates, scores, seen), []
        for place, probability in zip(best, softmax(merits[best]).tolist(), strict=True):
            clause, truth = proposals[place].clause, float(scores.truths[place])
            known = seen.nobody, seen.movement_verbs.get(clause.action.verb, 0.0), proposals[place].text_probabilities
            hypotheses.append(Hypothesis(clause.triple, probability, clause, truth, *known, grounds))
        return hypotheses

    def by_doer(self, evidence: Sequence[Evidence], embeddings: Sequence[Embedding]) -> list[ActorHypotheses]:
        scored, apart = [item for item in evidence if item.open_vocabulary], []
        for activity, own in split_by_doer(taken_as_given(evidence, beside_pictures=True), self.reader):
            doer, named = (
                self.reader.noun(activity.subject or ""),
                activity.object and self.reader.noun(activity.object),
            )
            alone = [one for one in self.hypotheses([*scored, *own], embeddings) if self._is_only_of(one, doer, named)]
            total = sum(one.probability for one in alone)
            apart.append(
                ActorHypotheses(
                    activity, [*scored, *own], [one._replace(probability=one.probability / total) for one in alone]
                )
            )
        return apart if all(one.hypotheses for one in apart) else []

    def choose(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        return [*hypotheses[:1], *(_alternatives(hypotheses)[: count - 1] if count > 1 else ())]

    def plan(
        self, choice: Hypothesis, evidence: Sequence[Evidence], embeddings: Sequence[Embedding] = (), *, detail: bool
    ) -> Plan:
        clause, confidence = choice.clause or Clause.of(choice.triple), choice.confidence or 0.0
        beside_pictures = bool(choice.grounds.beliefs)
        findings = taken_as_given(evidence, beside_pictures=beside_pictures)
        clause = with_found_colours(clause, findings, self.reader) if detail else clause
        explainer = Explainer(self._lexicon, self.reader, choice, findings)
        words, people = explainer.words(clause), self._people(choice, clause, findings, embeddings)
        unsaid = unsaid_findings(findings, words, self.reader, self._lexicon, beside_pictures=beside_pictures)
        for preposition, (item, thing) in zip(("with", "and"), unsaid, strict=False):
            clause = clause._replace(adjuncts=(*clause.adjuncts, Adjunct(IN_VIEW, preposition, thing)))
            words.append(Word(item.label, IN_VIEW, [item], probability=item.probability))
            confidence *= item.probability
        places = (explainer.noun(Participant(place), "setting") for place in self.settings(choice, findings))
        details = plan_details(clause, list(places), evidence, self._knowledge) if detail else []
        return Plan(clause, confidence, words + details, tuple(details), people, choice.grounds.tags)

    def settings(self, choice: Hypothesis, findings: Sequence[Evidence]) -> list[str]:
        """WordNet's places include some that nobody is said to be in, so only those that text has as settings count."""
        found = [
            self.reader.noun(item.label) for item in findings if item.kind == "scene" and item.probability > LIKELY
        ]
        least, settings = self._weights.thresholds.least_setting_probability, self._knowledge.usage.settings
        tags = choice.grounds.tags.items()
        return found + [
            tag for tag, one in tags if one >= least and tag in settings and self._lexicon.category(tag) == "place"
        ]

    def _people(
        self, choice: Hypothesis, clause: Clause, findings: Sequence[Evidence], embeddings: Sequence[Embedding]
    ) -> int | None:
        """The most in any one picture, and never fewer than the sentence needs."""
        counts = [one.counts.likely_people for one in embeddings if isinstance(one, CountedPicture)]
        likely = (item for item in findings if item.kind == "object" and item.probability > LIKELY)
        counts += (
            item.count or 1 for item in likely if self._lexicon.category(self.reader.noun(item.label)) == "person"
        )
        if choice.nobody:
            return 0
        return max(*counts, self._clauses.cast(clause).people_at_once) if counts else None

    def _saying_what_is_sure(self, proposals: list[Proposal], seen: Observation) -> list[Proposal]:
        """A user chose a detector for what it finds, so an activity that it is sure of is said, however plain."""
        sure = [one for one in seen.findings.activities if one.must_be_said]
        return [
            one for one in proposals if any(seen.findings.is_said_by(found, one.clause) for found in sure)
        ] or proposals

    def _grounds(self, candidates: Candidates, scores: Scores, seen: Observation) -> Grounds:
        tags = choose_tags(candidates, scores, seen.findings, self._weights.thresholds.least_tag_probability)
        if not (features := candidates.word_features):
            return Grounds(tags=tags)
        in_captions = np.exp(features.get("share in similar clips", np.full(len(candidates.words), -np.inf)))
        numbers = (one.tolist() for one in (scores.word_probabilities, in_captions, features["word model's use"]))
        beliefs = dict(zip(candidates.words, map(WordBelief, *numbers), strict=True))
        counted = {"person": seen.people.tolist(), "animal": seen.animals.tolist()}
        return Grounds(seen.labels, beliefs, counted, seen.presence, seen.has_traffic, tags)

    def _is_only_of(self, hypothesis: Hypothesis, doer: str, named: str | None) -> bool:
        """A clause that was made for the whole picture may have both actors in it."""
        assert hypothesis.clause
        people, _, animals = self._clauses.cast(hypothesis.clause)
        return hypothesis.triple.subject == doer and people + animals <= 1 + (
            hypothesis.triple.object == named is not None
        )


def _alternatives(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Each differs in what is done. Other verbs come first, by their share of the hypotheses or of what moves."""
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
