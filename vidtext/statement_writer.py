"""The second half of the pipeline: from a scene's readings to a sentence, its evidence, and how its actors feel."""

from collections.abc import Sequence
from dataclasses import replace

from vidtext.core.description import ActorEvent, Alternative, Statement
from vidtext.core.evidence import Embedding
from vidtext.core.states import SECOND_SUBJECT
from vidtext.feelings import Feelings
from vidtext.planning import Planner
from vidtext.segmenting.scenes import Scene, strongest
from vidtext.wording.details import word_details
from vidtext.wording.realizer import Realizer

ALTERNATIVES = 4
SECOND_ACTORS_SHARE = 0.5  # of the first one's prominence, for the sentence to tell of both
SURE_CLAUSE = 0.5
_SAID = ("sentence", "structure", "subject", "verb", "preposition", "object", "confidence", "words")
_FELT = ("mental_states", "state_reasons")


class StatementWriter:
    def __init__(self, planner: Planner, realizer: Realizer, feelings: Feelings, *, detail: bool) -> None:
        self._planner, self._realizer, self._feelings, self._detail = planner, realizer, feelings, detail

    def of_scene(self, scene: Scene) -> Statement:
        """What is known of single actors comes before the reading of the whole picture."""
        whole = self.of_readings(scene, detail=self._detail)
        apart = [
            self.of_readings(replace(scene, evidence=evidence, hypotheses=readings))
            for evidence, readings in self._planner.by_doer(scene.evidence, scene.embeddings)
        ]
        if not (told := apart or _leading(scene.actor_events, whole)):
            return whole
        first = told[0] if len(told) == 1 else _beside(*told)
        assert first.structure
        structure = first.structure._replace(followed_by=whole.structure.followed_by if whole.structure else ())
        others = [Alternative(whole.sentence, whole.confidence)] if whole.sentence else []
        others = [one for one in others + whole.alternatives if one.sentence != str(structure)]
        said = {name: getattr(first, name) for name in (*_SAID, *_FELT)}
        said |= {"structure": structure, "sentence": str(structure), "alternatives": others[:ALTERNATIVES]}
        return replace(whole, **said, nobody=False)

    def of_readings(
        self, scene: Scene, *, detail: bool = False, objects_embeddings: Sequence[Embedding] | None = None
    ) -> Statement:
        """`objects_embeddings` show the object, where the scene's show only the subject."""
        seen = Statement(embeddings=scene.embeddings, thumbnails=scene.thumbnails, label_scores=scene.label_scores)
        evidence, choices = strongest(scene.evidence), self._planner.choose(scene.hypotheses, 1 + ALTERNATIVES)
        if not choices:
            return seen
        plan = self._planner.plan(choices[0], evidence, detail=detail)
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
            structure=sentence,
            **triple._asdict(),
            nobody=choices[0].nobody,
            confidence=round(plan.confidence, 3),
            alternatives=[
                Alternative(str(self._realizer.realize(one.clause)), round(one.confidence, 3)) for one in others
            ],
            words=plan.words,
            mental_states=states,
            state_reasons=reasons,
        )


def _leading(events: Sequence[ActorEvent], whole: Statement) -> Sequence[Statement]:
    """What one actor does to another, or two actors' different doings. Nothing, if the whole picture says it better."""
    ranked = sorted(events, key=lambda event: -event.prominence)
    if between := [one for one in ranked if one.leads]:
        return [max(between, key=lambda one: one.confidence)]
    if not ranked or whole.nobody:
        return ranked[:1]
    first = ranked[0]
    second = next((one for one in ranked if one.actor_id != first.actor_id), None)
    if not second or second.prominence < SECOND_ACTORS_SHARE * first.prominence or second.verb == first.verb:
        return []
    return [first, second] if min(first.confidence, second.confidence) >= SURE_CLAUSE else []


def _beside(first: Statement, second: Statement) -> Statement:
    """Both clauses in one sentence. The fields for single words stay those of the first."""
    assert first.structure and second.structure
    subject, is_alike = second.structure.subject, second.subject == first.subject
    if is_alike:
        subject = subject._replace(text=f"another {subject.text.removeprefix('an ').removeprefix('a ')}")
    states = first.mental_states | {SECOND_SUBJECT: second.mental_states.get("subject", {})}
    if felt := [one for role, one in states.items() if one and role != "all"]:
        pooled = {state: round(sum(one.get(state, 0) for one in felt) / len(felt), 4) for one in felt for state in one}
        states["all"] = dict(sorted(pooled.items(), key=lambda entry: -entry[1]))
    reasons = [
        reason | {"role": SECOND_SUBJECT, "who": "other " * is_alike + reason["who"]}
        for reason in second.state_reasons
        if reason["role"] == "subject"
    ]
    return replace(
        first,
        structure=first.structure._replace(beside=second.structure._replace(subject=subject)),
        confidence=round(first.confidence * second.confidence, 3),
        words=first.words + second.words,
        mental_states=states,
        state_reasons=first.state_reasons + reasons,
    )
