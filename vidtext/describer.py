"""The pipeline, from a video to what is said of it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vidtext.core.description import Alternative, Description, Event, Statement
from vidtext.core.errors import DetectorError, InputError, VideoError
from vidtext.core.evidence import Detector, Embedding, Evidence, Frame
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.detection.detector_set import Panel
from vidtext.detection.labels import Labels, read_labels
from vidtext.detection.registry import build_detector, name_of
from vidtext.detection.settings import Settings
from vidtext.feelings import Feelings
from vidtext.knowledge import Knowledge
from vidtext.planning.explanation import Grounds
from vidtext.planning.paper import PaperPlanner
from vidtext.planning.planner import Planner
from vidtext.segmenting.parts import OVERVIEW, Part, read_parts
from vidtext.segmenting.scenes import Scene, goes_on, join, strongest
from vidtext.segmenting.summary import summarise
from vidtext.video import Source, Video
from vidtext.wording import story
from vidtext.wording.realizer import Details, Realizer

PRESET_DETECTORS = {"default": ("siglip", "motion"), "paper": ("detr", "stip")}
ALTERNATIVES = 4
THUMBNAIL_PIXELS = 256


class Describer:
    """Loads the models once, fetching and preparing them on first use.

    `detectors` replace the preset's; name "siglip" and "motion" among them to keep the default ones.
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
    ) -> None:
        if preset not in PRESET_DETECTORS:
            raise InputError(f"preset is {preset!r}; it must be one of {', '.join(PRESET_DETECTORS)}")
        if threads is not None and threads < 1:
            raise InputError(f"threads is {threads}; it must be 1 or more")
        self.knowledge = Knowledge(knowledge)
        self._threads, self._detail, self._paper = threads or usable_cores(), detail, preset == "paper"
        own_labels = () if labels is None else read_labels(labels, self.knowledge.lexicon)
        settings = Settings(knowledge=self.knowledge, labels=own_labels, device=device, threads=threads)
        if not isinstance(detectors, list | tuple | None):
            raise InputError(f"detectors must be a list, such as [{name_of(detectors)}]")
        wanted = detectors or PRESET_DETECTORS[preset]
        self._panel = Panel([(name_of(one), build_detector(one, settings)) for one in wanted])
        if own_labels and not self._panel.open_vocabulary:
            raise InputError("labels need a detector that can look for any words: add the detector siglip")
        self.planner = (
            PaperPlanner(self.knowledge)
            if self._paper
            else Planner(self.knowledge, self._panel.open_vocabulary, {label.label for label in own_labels})
        )
        self._realizer = Realizer(self.knowledge, paper=self._paper)
        self._feelings = Feelings(self.knowledge, "ens" if self._paper else "default")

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
        at_once = self._threads if self._panel.thread_safe else 1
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
        return story.tell(events, self._realizer)

    def detect(
        self, source: Source | Video, *, start_seconds: float | None = None, end_seconds: float | None = None
    ) -> list[Evidence]:
        """The evidence alone, likeliest first."""
        evidence: list[Evidence] = []
        with self._open(source, start_seconds, end_seconds) as video:
            for part in read_parts(video, self._panel.samplings, timeline=False):
                evidence = strongest([*evidence, *self._panel.watch(part)[0]])
        return evidence

    def interpret(self, evidence: Iterable[Evidence], embeddings: Sequence[Embedding] = ()) -> Statement:
        """What would be said of a clip with this evidence."""
        found = list(evidence)
        return self._statement(Scene(0, 0, found, list(embeddings), [], self.planner.hypotheses(found)))

    def _open(self, source: Source | Video, start_seconds: float | None, end_seconds: float | None) -> Video:
        if isinstance(source, Video):
            return source
        return Video(source, start_seconds=start_seconds, end_seconds=end_seconds, threads=self._threads)

    def _describe(self, source: Source, threads: int, *, timeline: bool = False, **span: float | None) -> Description:
        with Video(source, threads=threads, **span) as video:
            said = summarise(map(self._event, self._scenes(video, threads, timeline=timeline)), timeline=timeline)
            duration_seconds, warnings = round(video.duration_seconds, 3), video.warnings + said.warnings
        return replace(said, path=_path_of(source), duration_seconds=duration_seconds, warnings=warnings)

    def _scenes(self, video: Video, threads: int, *, timeline: bool) -> Iterator[Scene]:
        def say_the_same(first: Scene, second: Scene) -> bool:
            ours, theirs = ([triple for triple, _ in self.planner.choose(one.hypotheses, 1)] for one in (first, second))
            return ours == theirs

        parts = read_parts(video, self._panel.samplings, timeline=timeline)
        scenes = ordered_map(self._scene, parts, threads if self._panel.thread_safe else 1)
        return join(join(scenes, goes_on), say_the_same)

    def _scene(self, part: Part) -> Scene:
        evidence, embeddings = self._panel.watch(part)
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
        worded, evidence = [], strongest(scene.evidence)
        for triple, confidence in self.planner.choose(scene.hypotheses, 1 + ALTERNATIVES):
            grounds = Grounds(self.knowledge, self.planner.reader, triple, evidence)
            details, detail_words = (Details(), []) if self._paper else grounds.details(rich=self._detail)
            if not self._panel.open_vocabulary:  # with few labels to choose from, even a doubtful one has no rival
                confidence *= grounds.sureness()
            worded.append((*self._realizer.realize(triple, details), round(confidence, 3), grounds, detail_words))
        if not worded:
            return seen
        (sentence, triple, confidence, grounds, detail_words), *others = worded
        states, reasons = self._feelings.infer(triple, scene.hypotheses, scene.evidence, scene.embeddings)
        return replace(
            seen,
            sentence=sentence,
            **triple._asdict(),
            confidence=confidence,
            alternatives=[Alternative(other[0], min(other[2], confidence)) for other in others],
            words=grounds.main_words() + detail_words,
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
