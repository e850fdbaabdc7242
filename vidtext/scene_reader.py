"""The first half of the pipeline: from a video's frames to scenes, each with its evidence and likely readings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
from PIL import Image

from vidtext.actor_reader import ActorReader
from vidtext.actors.tracks import with_doers_named
from vidtext.core.evidence import DETAIL_KINDS, OVERVIEW, OWN_LABELS, Evidence, Frame
from vidtext.core.parallel import ordered_map
from vidtext.detection.detector_set import DetectorSet
from vidtext.detection.label_scores import LabelScorer
from vidtext.planning import Planner
from vidtext.segmenting.parts import Part, read_parts
from vidtext.segmenting.scenes import Scene, goes_on, join, strongest
from vidtext.segmenting.views import Frames, flat_views
from vidtext.segmenting.watch import Watch
from vidtext.video import Video

THUMBNAIL_PIXELS = 256
SURE_PROBABILITY = 0.8


@dataclass
class Pass:
    """One reading of a video: what is asked of it, and what it gathers beside the scenes."""

    video: Video
    threads: int
    timeline: bool = False
    labels: LabelScorer | None = None
    actors: ActorReader | None = None
    on_part: Callable[[Scene], None] | None = None  # sees each before it is joined to its neighbours
    split: bool = False  # even a short clip is read in parts
    only_if_several: bool = False  # a video that proves to be one part is only watched
    quickly: bool = False  # detectors may spare themselves work
    skim: bool = False  # most of a large video may go unseen
    watch: Watch = field(default_factory=Watch)


class SceneReader:
    def __init__(self, detectors: DetectorSet, planner: Planner) -> None:
        self._detectors, self._planner = detectors, planner
        self._open_vocabulary = {*detectors.open_vocabulary, OWN_LABELS}

    def read(self, reading: Pass) -> Iterator[Scene]:
        """Parts that show one thing going on are joined."""
        parts = self.read_parts(reading)
        scenes = join(parts, lambda first, second: goes_on(first, second) or self._say_the_same(first, second))
        # A scene's sentence may change as it grows. Checking again holds each back for a scene, which a stream cannot.
        return join(scenes, self._say_the_same) if reading.video.can_repeat else scenes

    def read_parts(self, reading: Pass) -> Iterator[Scene]:
        video, actors = reading.video, reading.actors
        samplings = [*self._detectors.samplings, *([actors.sampling] if actors else [])]
        parts = read_parts(
            video, samplings, timeline=reading.timeline, split=reading.split, skim=reading.skim, watch=reading.watch
        )
        if reading.only_if_several:
            parts = chain(opening, parts) if len(opening := list(islice(parts, 2))) > 1 else iter(())
        at_once = reading.threads if self._detectors.thread_safe and video.can_repeat else 1
        original = Scene(0, 0, [], [], [], [])
        for part, (scene, frames) in ordered_map(
            lambda one: (one, self._best_view(reading, one)), parts, at_once, spare=at_once
        ):
            if video.skim and part.is_whole and not _shows_somebody(scene):  # they may be in what went unseen
                reading.skim, reading.watch = False, Watch()
                yield from self.read_parts(reading)
                return
            original = original if scene.repeats else scene
            scene = self._filled(scene, original) if scene.repeats else scene
            if reading.on_part:
                reading.on_part(scene)
            yield actors.see(scene, frames) if actors else scene

    def _best_view(self, reading: Pass, part: Part) -> tuple[Scene, Frames]:
        """The first in which somebody is seen, or else the first."""
        views = []
        for frames in flat_views(part.visible_frames):
            views.append((scene := self._scene(part, frames, reading), frames))
            if part.repeats or _shows_somebody(scene):
                return views[-1]
        return views[0]

    def _scene(self, part: Part, frames: Frames, reading: Pass) -> Scene:
        """Of a part that repeats the last, only the detectors with labels of their own are asked."""
        skipping = self._open_vocabulary if part.repeats else ()
        evidence, embeddings = self._detectors.detect(frames, skipping=skipping, quickly=reading.quickly)
        evidence = with_doers_named(evidence)
        sure = [item for item in self._own(evidence) if item.probability >= SURE_PROBABILITY and not item.is_background]
        scene = Scene(part.start_seconds, part.end_seconds, evidence, embeddings, [], [], sure)
        scene = replace(scene, follows_cut=part.follows_cut, movement=part.movement, verbs=self._verbs(evidence))
        if part.repeats:
            return replace(scene, repeats=True)
        if reading.labels:
            scored = [item for item in evidence if item.detector in self._open_vocabulary]
            spared = self._open_vocabulary - {item.detector for item in scored}  # labels need them all the same
            more, vectors = self._detectors.open_only.detect(frames, skipping=self._open_vocabulary - spared)
            scores, best = reading.labels.score(scored + more, embeddings + vectors)
            scene = replace(scene, evidence=evidence + best, label_scores=scores)
        hypotheses = self._planner.hypotheses(scene.evidence, embeddings)
        return replace(scene, thumbnails=_thumbnails(frames.get(OVERVIEW, [])), hypotheses=hypotheses)

    def _filled(self, scene: Scene, original: Scene) -> Scene:
        """A part that repeats takes what it lacks from the last that did not."""
        evidence = [*(item for item in original.evidence if item.detector in self._open_vocabulary), *scene.evidence]
        embeddings = scene.embeddings or [replace(one, seconds=scene.start_seconds) for one in original.embeddings]
        is_same = not self._own(original.evidence) and not self._own(scene.evidence)
        return replace(
            scene,
            evidence=evidence,
            embeddings=embeddings,
            thumbnails=[Frame(frame.image, scene.start_seconds) for frame in original.thumbnails[-1:]],
            hypotheses=original.hypotheses if is_same else self._planner.hypotheses(evidence, embeddings),
            label_scores=original.label_scores,
            repeats=is_same,
        )

    def _verbs(self, evidence: Sequence[Evidence]) -> dict[str, float]:
        verbs: dict[str, float] = defaultdict(float)
        for item in evidence:
            if item.kind == "activity" and (item.end_seconds is not None or item.detector not in self._open_vocabulary):
                verbs[item.label.split()[0]] += item.probability
        return dict(verbs)

    def _own(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        return [one for one in evidence if one.detector not in self._open_vocabulary and one.kind not in DETAIL_KINDS]

    def _say_the_same(self, first: Scene, second: Scene) -> bool:
        ours, theirs = ([one.triple for one in self._planner.choose(scene.hypotheses, 1)] for scene in (first, second))
        if ours != theirs or not ours or not (first.sure or second.sure):
            return ours == theirs
        first_clause, second_clause = (  # a sure finding may be said beside the triple
            self._planner.plan(self._planner.choose(one.hypotheses, 1)[0], strongest(one.evidence), detail=False).clause
            for one in (first, second)
        )
        return first_clause == second_clause


def _shows_somebody(scene: Scene) -> bool:
    return bool(scene.hypotheses) and not scene.hypotheses[0].nobody


def _thumbnails(frames: Sequence[Frame]) -> list[Frame]:
    thumbnails = []
    for index in sorted({len(frames) * sixth // 6 for sixth in (1, 3, 5)}) if frames else ():
        picture = Image.fromarray(frames[index].image)
        picture.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS), Image.Resampling.BILINEAR)
        thumbnails.append(Frame(np.asarray(picture), frames[index].seconds))
    return thumbnails
