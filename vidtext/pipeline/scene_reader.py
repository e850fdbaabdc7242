"""From a part of a video to a scene: the detectors' evidence, and the planner's likely clauses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from vidtext.actors.tracks import with_doers_named
from vidtext.core.evidence import OVERVIEW, OWN_LABELS, Evidence, Frame, Frames
from vidtext.core.parallel import ordered_map
from vidtext.core.probability import SURE
from vidtext.detection.detector_set import DetectorSet, Findings
from vidtext.pipeline.plan import ReadPlan
from vidtext.planning import Planner
from vidtext.segmenting.parts import Part
from vidtext.segmenting.scenes import Scene
from vidtext.segmenting.views import flat_views

THUMBNAIL_PIXELS = 256


class BegunPart(NamedTuple):
    part: Part
    answers: dict[str, Findings]  # of the thread-safe detectors
    result: tuple[Scene, Frames] | None  # if there are no other detectors


class SceneReader:
    """For one video. Any thread may `begin` a part, but one thread must `finish` them, in order."""

    def __init__(self, planner: Planner, plan: ReadPlan) -> None:
        self._planner, self._plan = planner, plan
        self._original = Scene(0, 0, [], [])  # the last scene that did not repeat the one before

    def begin(self, part: Part) -> BegunPart:
        plan, detectors = self._plan, self._detectors_for(part)
        plan.stop_if_cancelled()
        if detectors.thread_safe:
            return BegunPart(part, {}, self._best_view(part, {}))
        frames = next(flat_views(part.frames))
        return BegunPart(part, detectors.detect_ahead(frames, quick=plan.is_quick, detail=plan.detail), None)

    def finish(self, begun: BegunPart) -> tuple[Scene, Frames]:
        """The scene, and the frames that it was read from."""
        scene, frames = begun.result or self._best_view(begun.part, begun.answers)
        if scene.repeats:
            return self._filled_in(scene), frames
        self._original = scene
        return replace(scene, pieces=self._read_pieces(begun.part)), frames

    def _detectors_for(self, part: Part) -> DetectorSet:
        """Only a detector that looks for a few things of its own may find something new in a part that repeats."""
        return self._plan.detectors.closed_vocabulary if part.repeats else self._plan.detectors

    def _read_pieces(self, part: Part) -> list[Scene]:
        """Other detectors are promised one call for a short clip, so only the open-vocabulary ones see its pieces."""
        if not (self._plan.for_search and (detectors := self._plan.detectors.open_vocabulary)):
            return []
        reader = SceneReader(self._planner, replace(self._plan, detectors=detectors))
        return [reader.finish(begun)[0] for begun in ordered_map(reader.begin, part.pieces, self._plan.threads)]

    def _best_view(self, part: Part, answers: dict[str, Findings]) -> tuple[Scene, Frames]:
        """A flat video has one view. Of a sphere's, it is the first in which somebody is seen, or else the first."""
        views: list[tuple[Scene, Frames]] = []
        for frames in flat_views(part.frames):
            views.append((scene := self._read(part, frames, {} if views else answers), frames))
            if part.repeats or scene.shows_somebody:
                return views[-1]
        return views[0]

    def _read(self, part: Part, frames: Frames, answers: dict[str, Findings]) -> Scene:
        plan = self._plan
        found = self._detectors_for(part).detect(frames, quick=plan.is_quick, detail=plan.detail, ahead=answers)
        evidence = with_doers_named(found.evidence)
        closed = _closed_vocabulary(evidence)
        scene = Scene(
            part.start_seconds,
            part.end_seconds,
            evidence,
            found.embeddings,
            sure=[item for item in closed if item.probability >= SURE and not item.is_background],
            follows_cut=part.follows_cut,
            movement=part.movement,
            verbs=_verbs(evidence),
            repeats=part.repeats,
        )
        if part.repeats:
            return scene
        scene = self._with_label_scores(scene, frames)
        hypotheses = self._planner.hypotheses(scene.evidence, scene.embeddings)
        return replace(scene, thumbnails=_thumbnails(frames.get(OVERVIEW, [])), hypotheses=hypotheses)

    def _with_label_scores(self, scene: Scene, frames: Frames) -> Scene:
        """A user's labels need every open-vocabulary detector, even one that spared itself the work."""
        if not self._plan.labels:
            return scene
        scored = [item for item in scene.evidence if item.open_vocabulary]
        more = self._plan.detectors.open_vocabulary.without(item.detector for item in scored).detect(frames)
        scores, best = self._plan.labels.score(scored + more.evidence, scene.embeddings + more.embeddings)
        return replace(scene, evidence=scene.evidence + best, label_scores=scores)

    def _filled_in(self, scene: Scene) -> Scene:
        """A part that repeats takes what it lacks from the last that did not."""
        original = self._original
        kept = (item for item in original.evidence if item.open_vocabulary or item.detector == OWN_LABELS)
        evidence = [*kept, *scene.evidence]
        embeddings = scene.embeddings or [replace(one, seconds=scene.start_seconds) for one in original.embeddings]
        is_same = not _closed_vocabulary([*original.evidence, *scene.evidence])
        return replace(
            scene,
            evidence=evidence,
            embeddings=embeddings,
            thumbnails=[Frame(frame.image, scene.start_seconds) for frame in original.thumbnails[-1:]],
            hypotheses=original.hypotheses if is_same else self._planner.hypotheses(evidence, embeddings),
            label_scores=original.label_scores,
            repeats=is_same,
        )


def _closed_vocabulary(evidence: Sequence[Evidence]) -> list[Evidence]:
    """What the detectors with a few labels of their own have seen."""
    return [one for one in evidence if one.is_sighting and not one.open_vocabulary and one.detector != OWN_LABELS]


def _verbs(evidence: Sequence[Evidence]) -> dict[str, float]:
    """Those whose rise or fall ends an event. A still picture's guess at a verb wavers too much for that."""
    verbs: dict[str, float] = defaultdict(float)
    for item in evidence:
        if item.kind == "activity" and (item.in_motion or not item.open_vocabulary):
            verbs[item.label.split()[0]] += item.probability
    return dict(verbs)


def _thumbnails(frames: Sequence[Frame]) -> list[Frame]:
    thumbnails = []
    for index in sorted({len(frames) * sixth // 6 for sixth in (1, 3, 5)}) if frames else ():
        picture = Image.fromarray(frames[index].image)
        picture.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS), Image.Resampling.BILINEAR)
        thumbnails.append(Frame(np.asarray(picture), frames[index].seconds))
    return thumbnails
