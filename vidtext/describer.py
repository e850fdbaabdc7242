"""The pipeline, from a video to what is said of it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vidtext.core.description import Alternative, Description, Event, Statement
from vidtext.core.errors import DetectorError, InputError, VideoError
from vidtext.core.evidence import OVERVIEW, Detector, Embedding, Evidence, Frame
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.detection.detector_set import DetectorSet
from vidtext.detection.labels import Labels, read_labels
from vidtext.detection.registry import build_detector, name_of
from vidtext.detection.settings import Settings
from vidtext.feelings import Feelings
from vidtext.knowledge import Knowledge
from vidtext.presets import find_preset
from vidtext.segmenting.parts import Part, read_parts
from vidtext.segmenting.scenes import Scene, goes_on, join, strongest
from vidtext.segmenting.summary import summarise
from vidtext.video import Source, Video
from vidtext.wording import story

ALTERNATIVES = 4
THUMBNAIL_PIXELS = 256


class Describer:
    """Loads the models once, fetching and preparing them on first use.

    `detectors` replace the preset's; name those among them to keep them.
    """

    def __init__(
        self,
        detectors: Sequence[Detector | str | Path] | None = None,
        *,
        preset: str = "default",
        labels: Labels | None = None,
        knowledge: str | os.PathLike[str] | None = None,
        device: str = "cpu",
        threads: int | None = None,
        detail: bool = False,
        on_progress: Callable[[], object] | None = None,
    ) -> None:
        parts = find_preset(preset)
        if threads is not None and threads < 1:
            raise InputError(f"threads is {threads}; it must be 1 or more")
        self.knowledge = Knowledge(knowledge)
        self._on_progress = on_progress  # see Video
        self._threads, self._detail = threads or usable_cores(), detail
        own_labels = () if labels is None else read_labels(labels, self.knowledge.lexicon)
        settings = Settings(knowledge=self.knowledge, labels=own_labels, device=device, threads=threads)
        if not isinstance(detectors, list | tuple | None):
            raise InputError(f"detectors must be a list, such as [{name_of(detectors)}]")
        wanted = detectors or parts.detectors
        self._detectors = DetectorSet([(name_of(one), build_detector(one, settings)) for one in wanted])
        if own_labels and not self._detectors.open_vocabulary:
            raise InputError("labels need a detector that can look for any words, such as the default preset's")
        self.planner = parts.planner(self.knowledge, self._detectors.open_vocabulary, {own.label for own in own_labels})
        self._realizer = parts.realizer(self.knowledge)
        self._feelings = Feelings(self.knowledge, parts.feelings)

    def describe(
        self,
        source: Source,
        *,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
        timeline: bool = False,
    ) -> Description:
        """A clip's main event. `source` is a path, or RGB arrays or Frames. An unreadable clip raises VideoError."""
        return self._describe(
            source, self._threads, start_seconds=start_seconds, end_seconds=end_seconds, timeline=timeline
        )

    def describe_many(self, sources: Iterable[Source], **options: Any) -> Iterator[Description]:
        """`describe` for each, lazily and in order, several at once. A clip that fails gets `error` set."""
        if isinstance(sources, str | os.PathLike):
            raise InputError(f"describe_many takes a list of clips, such as [{os.fspath(sources)!r}]")
        at_once = self._threads if self._detectors.thread_safe else 1
        is_one = isinstance(sources, Sequence) and len(sources) == 1

        def attempt(source: Source) -> Description:
            try:
                return self._describe(source, self._threads if is_one or at_once == 1 else 1, **options)
            except VideoError as error:
                return Description(path=_path_of(source), error=str(error))
            except DetectorError as error:
                return Description(path=_path_of(source), error=f"{_path_of(source) or 'the frames given'}: {error}")

        return ordered_map(attempt, sources, 1 if is_one else at_once)

    def timeline(
        self, source: Source | Video, *, start_seconds: float | None = None, end_seconds: float | None = None
    ) -> Iterator[Event]:
        """The video's events, each as soon as it has been read. Pass a Video to read its warnings afterwards."""
        with self._open(source, start_seconds, end_seconds) as video:
            yield from map(self._event, self._scenes(video, self._threads, timeline=True))

    def story(self, events: Iterable[Event]) -> Iterator[tuple[Event, str]]:
        """Each event that has a sentence, with that sentence reworded to follow the one before."""
        return story.tell(events, self._realizer.nouns)

    def detect(
        self, source: Source | Video, *, start_seconds: float | None = None, end_seconds: float | None = None
    ) -> list[Evidence]:
        """The evidence alone, likeliest first."""
        evidence: list[Evidence] = []
        with self._open(source, start_seconds, end_seconds) as video:
            for part in read_parts(video, self._detectors.samplings, timeline=False):
                evidence = strongest([*evidence, *self._detectors.detect(part.visible_frames)[0]])
        return evidence

    def interpret(self, evidence: Iterable[Evidence], embeddings: Sequence[Embedding] = ()) -> Statement:
        """What would be said of a clip with this evidence."""
        found = list(evidence)
        return self._statement(Scene(0, 0, found, list(embeddings), [], self.planner.hypotheses(found)))

    def _open(self, source: Source | Video, start_seconds: float | None, end_seconds: float | None) -> Video:
        if isinstance(source, Video):
            return source
        return Video(
            source,
            start_seconds=start_seconds,
            end_seconds=end_seconds,
            threads=self._threads,
            on_progress=self._on_progress,
        )

    def _describe(self, source: Source, threads: int, *, timeline: bool = False, **span: float | None) -> Description:
        with Video(source, threads=threads, on_progress=self._on_progress, **span) as video:
            said = summarise(map(self._event, self._scenes(video, threads, timeline=timeline)), timeline=timeline)
            duration_seconds, warnings = round(video.duration_seconds, 3), video.warnings + said.warnings
        return replace(said, path=_path_of(source), duration_seconds=duration_seconds, warnings=warnings)

    def _scenes(self, video: Video, threads: int, *, timeline: bool) -> Iterator[Scene]:
        def say_the_same(first: Scene, second: Scene) -> bool:
            ours, theirs = ([triple for triple, _ in self.planner.choose(one.hypotheses, 1)] for one in (first, second))
            return ours == theirs

        parts = read_parts(video, self._detectors.samplings, timeline=timeline)
        scenes = ordered_map(self._scene, parts, threads if self._detectors.thread_safe else 1)
        return join(join(scenes, goes_on), say_the_same)

    def _scene(self, part: Part) -> Scene:
        evidence, embeddings = self._detectors.detect(part.visible_frames)
        frames = part.frames.get(OVERVIEW, [])
        thumbnails = [
            _thumbnail(frames[index]) for index in sorted({len(frames) * sixth // 6 for sixth in (1, 3, 5)}) if frames
        ]
        hypotheses = self.planner.hypotheses(evidence)
        return Scene(part.start_seconds, part.end_seconds, evidence, embeddings, thumbnails, hypotheses)

    def _event(self, scene: Scene) -> Event:
        start, end = round(scene.start_seconds, 3), round(scene.end_seconds, 3)
        return Event(**vars(self._statement(scene)), start_seconds=start, end_seconds=end)

    def _statement(self, scene: Scene) -> Statement:
        seen = Statement(embeddings=scene.embeddings, thumbnails=scene.thumbnails)
        evidence, choices = strongest(scene.evidence), self.planner.choose(scene.hypotheses, 1 + ALTERNATIVES)
        if not choices:
            return seen
        plans = [self.planner.plan(choice, evidence, detail=self._detail) for choice in choices]
        sentence, *others = (self._realizer.realize(plan.triple, plan.details) for plan in plans)
        triple = plans[0].triple._replace(preposition=sentence.preposition)  # a realizer may choose its own
        confidence = round(plans[0].confidence, 3)
        states, reasons = self._feelings.infer(triple, scene.hypotheses, scene.evidence, scene.embeddings)
        return replace(
            seen,
            sentence=str(sentence),
            structure=sentence,
            **triple._asdict(),
            confidence=confidence,
            alternatives=[
                Alternative(str(other), min(round(plan.confidence, 3), confidence))
                for other, plan in zip(others, plans[1:], strict=True)
            ],
            words=plans[0].words,
            mental_states=states,
            state_reasons=reasons,
        )


def describe(source: Source, **options: Any) -> Description:
    """`Describer.describe` with the default models, which stay loaded for the next call."""
    return _default_describer().describe(source, **options)


@cache
def _default_describer() -> Describer:
    return Describer()


def _thumbnail(frame: Frame) -> Frame:
    picture = Image.fromarray(frame.image)
    picture.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS), Image.Resampling.BILINEAR)
    return Frame(np.asarray(picture), frame.seconds)


def _path_of(source: Source) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None
