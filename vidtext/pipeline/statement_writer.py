"""From a scene's likely clauses to a sentence, the evidence for its words, and how its actors feel."""

import math
from collections.abc import Sequence
from dataclasses import replace

from vidtext.core.description import ActorStatement, Alternative, Statement
from vidtext.core.evidence import Embedding
from vidtext.core.states import SECOND_SUBJECT
from vidtext.feelings import Feelings
from vidtext.planning import Planner
from vidtext.segmenting.scenes import Scene, strongest
from vidtext.wording.details import word_details
from vidtext.wording.realizer import Realizer

ALTERNATIVES = 4
SECOND_ACTORS_SHARE = 0.5  # of the first one's prominence, for the sentence to tell of both
_SAID = ("sentence", "clause", "structure", "subject", "verb", "preposition", "object", "confidence", "words")
_FELT = ("mental_states", "state_reasons")


class StatementWriter:
    def __init__(self, planner: Planner, realizer: Realizer, feelings: Feelings) -> None:
        self._planner, self._realizer, self._feelings = planner, realizer, feelings

    def with_named_doers(self, scene: Scene) -> Scene:
        """Where the evidence itself says who does what, that outranks what was read from the actors' crops."""
        named = []
        for activity, evidence, hypotheses in self._planner.by_doer(scene.evidence, scene.embeddings):
            said = self.of_hypotheses(replace(scene, evidence=evidence, hypotheses=hypotheses))
            named.append(ActorStatement(said, activity.doer, activity.label, math.inf, is_sure=True))
        return replace(scene, actor_statements=named) if named else scene

    def of_scene(self, scene: Scene, *, detail: bool) -> Statement:
        """What is known of single actors comes before the reading of the whole picture."""
        whole = self.of_hypotheses(scene, detail=detail)
        if not (leading := _leading(scene.actor_statements, whole)):
            return whole
        first = leading[0] if len(leading) == 1 else self._side_by_side(*leading)
        assert first.structure
        structure = first.structure._replace(followed_by=whole.structure.followed_by if whole.structure else ())
        others = [Alternative(whole.sentence, whole.confidence)] if whole.sentence else []
        others = [one for one in others + whole.alternatives if one.sentence != str(structure)]
        said = {name: getattr(first, name) for name in (*_SAID, *_FELT)}
        said |= {"structure": structure, "sentence": str(structure), "alternatives": others[:ALTERNATIVES]}
        return replace(whole, **said, nobody=False, people=max(whole.people or 0, first.people or 0) or whole.people)

    def of_hypotheses(
        self, scene: Scene, *, detail: bool = False, objects_embeddings: Sequence[Embedding] | None = None
    ) -> Statement:
        """`objects_embeddings` show the object, where the scene's show only the subject."""
        seen = Statement(embeddings=scene.embeddings, thumbnails=scene.thumbnails, label_scores=scene.label_scores)
        evidence, choices = strongest(scene.evidence), self._planner.choose(scene.hypotheses, 1 + ALTERNATIVES)
        if not choices:
            return seen
        plan = self._planner.plan(choices[0], evidence, scene.embeddings, detail=detail)
        others = [self._planner.plan(choice, evidence, detail=False) for choice in choices[1:]]
        details = word_details(plan.details, plan.clause, self._realizer.nouns)
        sentence = self._realizer.realize(plan.clause)._replace(followed_by=details)
        triple = plan.clause.triple._replace(preposition=sentence.preposition)  # a realizer may choose its own
        states, reasons = self._feelings.infer(
            None if choices[0].nobody else triple,
            scene.hypotheses,
            scene.evidence,
            scene.embeddings,
            objects_embeddings,
        )
        return replace(
            seen,
            sentence=str(sentence),
            clause=plan.clause,
            structure=sentence,
            **triple._asdict(),
            nobody=choices[0].nobody,
            people=plan.people,
            tags=dict(plan.tags),
            confidence=round(plan.confidence, 3),
            alternatives=[
                Alternative(str(self._realizer.realize(one.clause)), round(one.confidence, 3)) for one in others
            ],
            words=plan.words,
            mental_states=states,
            state_reasons=reasons,
        )

    def _side_by_side(self, first: Statement, second: Statement) -> Statement:
        """Both clauses in one sentence. The fields for single words stay those of the first."""
        assert first.structure and second.clause
        (doer, *companions), is_alike = second.clause.subjects, second.subject == first.subject
        clause = second.clause._replace(subjects=(doer._replace(form="another") if is_alike else doer, *companions))
        states = first.mental_states | {SECOND_SUBJECT: second.mental_states.get("subject", {})}
        if felt := [one for role, one in states.items() if one and role != "all"]:
            pooled = {
                state: round(sum(one.get(state, 0) for one in felt) / len(felt), 4) for one in felt for state in one
            }
            states["all"] = dict(sorted(pooled.items(), key=lambda entry: -entry[1]))
        reasons = [
            reason | {"role": SECOND_SUBJECT, "who": "other " * is_alike + reason["who"]}
            for reason in second.state_reasons
            if reason["role"] == "subject"
        ]
        return replace(
            first,
            structure=first.structure._replace(beside=self._realizer.realize(clause)),
            confidence=round(first.confidence * second.confidence, 3),
            words=first.words + second.words,
            mental_states=states,
            state_reasons=first.state_reasons + reasons,
        )


def _leading(candidates: Sequence[ActorStatement], whole: Statement) -> list[Statement]:
    """What one actor does to another, or two actors' different doings. Nothing, if the whole picture says it better."""
    ranked = sorted(candidates, key=lambda one: -one.prominence)
    if interactions := [one.statement for one in ranked if one.is_interaction]:
        return [max(interactions, key=lambda one: one.confidence)]
    if second := next((one for one in ranked if one.actor != ranked[0].actor), None):
        first = ranked[0]
        is_worth_saying = second.is_sure and second.prominence >= SECOND_ACTORS_SHARE * first.prominence
        if first.is_sure and is_worth_saying and first.activity != second.activity:
            return [first.statement, second.statement]
    return [one.statement for one in ranked[:1] if whole.nobody]
