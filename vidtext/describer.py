"""The public face of the pipeline: it loads the models, and turns each call's options into a plan."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from vidtext.actors.tracks import with_doers_named
from vidtext.core.description import Description, Event, Statement
from vidtext.core.errors import DetectorError, InputError, VideoError
from vidtext.core.evidence import Detector, Embedding, Evidence
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.detection.detector_set import DetectorSet
from vidtext.detection.label_scores import LabelScorer, TextEncoders, text_encoders
from vidtext.detection.labels import Labels, read_labels
from vidtext.detection.registry import build_detector, name_of
from vidtext.detection.settings import Settings
from vidtext.knowledge import Knowledge
from vidtext.pipeline.plan import ReadPlan
from vidtext.pipeline.presets import find_preset
from vidtext.pipeline.stages import Stages
from vidtext.pipeline.video_pass import VideoPass
from vidtext.segmenting.scenes import Scene, strongest, thinned
from vidtext.video import Source, Video
from vidtext.video.reader import name_of as source_name
from vidtext.video.spooling import is_stream
from vidtext.wording import story

_VIDEO_OPTIONS = ("start_seconds", "end_seconds", "track")


class Detections(list[Evidence]):
    """A clip's evidence, which keeps its embeddings at hand for `interpret`."""

    def __init__(self) -> None:
        self.embeddings: list[Embedding] = []


class Describer:
    """Loads the models once, fetching and preparing them on first use. Threads may share one.

    `detectors` replace the preset's; name those among them to keep them. `thorough` reads all of a video with
    every model, where the default spends only what the main event needs.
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
        actors: bool = False,
        thorough: bool = False,
        on_progress: Callable[[], object] | None = None,
    ) -> None:
        parts = find_preset(preset)
        if threads is not None and threads < 1:
            raise InputError(f"threads is {threads}; it must be 1 or more")
        if not isinstance(detectors, list | tuple | None):
            raise InputError(f"detectors must be a list, such as [{name_of(detectors)}]")
        self.knowledge = Knowledge(knowledge)
        self._on_progress, self._threads = on_progress, threads or usable_cores()
        self._defaults = {"detail": detail, "actors": actors, "thorough": thorough}
        own_labels = {} if labels is None else read_labels(labels, self.knowledge.lexicon)
        self._settings = Settings(
            knowledge=self.knowledge, labels=list(own_labels.values()), detail=detail, device=device, threads=threads
        )
        self._built = self._build(detectors or parts.detectors)
        self._detectors, self._for_detail = DetectorSet(self._built), () if detectors else parts.detail_detectors
        text_models = partial(text_encoders, device=device, threads=threads)
        self._kept_text_models = cache(text_models)  # only for labels that change from call to call
        self._labels = self._label_scorer(own_labels, text_models) if own_labels else None
        self._stages = Stages(parts, self._settings)
        self.planner = self._stages.planner

    def describe(
        self,
        source: Source,
        *,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
        track: int | None = None,
        timeline: bool = False,
        detail: bool | None = None,
        actors: bool | None = None,
        thorough: bool | None = None,
        labels: Labels | None = None,
        cancel: threading.Event | None = None,
    ) -> Description:
        """A clip's main event. `source` is a path, bytes, a file object, or RGB arrays or Frames.

        An unreadable clip raises VideoError. `detail`, `actors`, `thorough` and `labels` replace the describer's own
        for this call. Once `cancel` is set, from any thread, the call raises Cancelled.
        """
        plan = self._plan(
            timeline=timeline, detail=detail, actors=actors, thorough=thorough, labels=labels, cancel=cancel
        )
        with self._open(source, plan, start_seconds=start_seconds, end_seconds=end_seconds, track=track) as reading:
            return replace(reading.describe(), path=_path_of(source))

    def describe_with_scenes(self, source: Source, **options: Any) -> Description:
        """`describe`, with the `scenes` and `fingerprint` that search and export need."""
        with self._start(source, **options, for_search=True) as reading:
            return replace(reading.describe(), path=_path_of(source))

    def describe_many(self, sources: Iterable[Source], **options: Any) -> Iterator[Description]:
        """`describe` for each, lazily and in order, several at once. A clip that fails gets `error` set."""
        if isinstance(sources, str | os.PathLike) or is_stream(sources):
            raise InputError(f"describe_many takes a list of clips, such as [{_path_of(sources) or 'clip.mp4'!r}]")
        span = {name: options.pop(name) for name in _VIDEO_OPTIONS if name in options}
        return self._describe_many(sources, self._plan(**options), span)

    def parts(self, source: Source | Video, **options: Any) -> Iterator[Event]:
        """What is said of each few seconds, as soon as they are read. It takes `describe`'s options."""
        with self._start(source, **options, timeline=True) as reading:
            yield from map(reading.event, reading.scenes())

    def timeline(self, source: Source | Video, **options: Any) -> Iterator[Event]:
        """The parts joined into events, each soon after it ends. Pass a Video to read its warnings afterwards."""
        with self._start(source, **options, timeline=True) as reading:
            yield from reading.events(reading.scenes())

    def story(self, events: Iterable[Event]) -> Iterator[tuple[Event, str]]:
        """Each event that has a sentence, with that sentence reworded to follow the one before."""
        return story.tell(events, self._stages.realizer.nouns)

    def detect(self, source: Source | Video, **options: Any) -> Detections:
        """The evidence alone, likeliest first."""
        evidence = Detections()
        with self._start(source, **options | {"actors": False}) as reading, self._detectors.turn():
            for scene in reading.scenes():
                evidence[:] = strongest([*evidence, *scene.evidence])
                evidence.embeddings = thinned(evidence.embeddings + scene.embeddings)
        return evidence

    def interpret(self, evidence: Iterable[Evidence], embeddings: Sequence[Embedding] = ()) -> Statement:
        """What would be said of a clip with this evidence."""
        found, writer = with_doers_named(self._detectors.attributed(evidence)), self._stages.writer
        embeddings = embeddings or (evidence.embeddings if isinstance(evidence, Detections) else ())
        scene = Scene(0, 0, found, list(embeddings), self.planner.hypotheses(found, embeddings))
        return writer.of_scene(writer.with_named_doers(scene), detail=self._defaults["detail"])

    def _plan(
        self,
        *,
        timeline: bool = False,
        for_search: bool = False,
        labels: Labels | None = None,
        cancel: threading.Event | None = None,
        **switches: bool | None,
    ) -> ReadPlan:
        if unknown := switches.keys() - self._defaults.keys():
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        chosen = self._defaults | {name: value for name, value in switches.items() if value is not None}
        own_labels = None if labels is None else read_labels(labels, self.knowledge.lexicon)
        return ReadPlan(
            detectors=self._detectors_with_detail if chosen["detail"] and self._for_detail else self._detectors,
            labels=self._labels if own_labels is None else self._label_scorer(own_labels, self._kept_text_models),
            threads=self._threads,
            timeline=timeline,
            for_search=for_search,
            cancel_events=(cancel,) if cancel else (),
            **chosen,
        )

    def _start(self, source: Source | Video, **options: Any) -> AbstractContextManager[VideoPass]:
        span = {name: options.pop(name) for name in _VIDEO_OPTIONS if name in options}
        return self._open(source, self._plan(**options), **span)

    @contextmanager
    def _open(self, source: Source | Video, plan: ReadPlan, **span: Any) -> Iterator[VideoPass]:
        def on_progress() -> None:
            plan.stop_if_cancelled()
            if self._on_progress:
                self._on_progress()

        if not isinstance(source, Video):
            source = Video(source, threads=plan.threads, on_progress=on_progress, **span)
        with source as video:
            yield VideoPass(self._stages, video, plan)

    def _describe_many(self, sources: Iterable[Source], plan: ReadPlan, span: dict[str, Any]) -> Iterator[Description]:
        """Worker threads do all that they may of each clip. Detectors that are not thread-safe run in the caller's."""
        abandoned, is_list = threading.Event(), isinstance(sources, Sequence)
        is_alone = self._threads == 1 or (isinstance(sources, Sequence) and len(sources) == 1)
        all_in_workers = plan.detectors.thread_safe and not is_alone
        plan = replace(
            plan, threads=1 if all_in_workers else plan.threads, cancel_events=(*plan.cancel_events, abandoned)
        )

        def steps(source: Source) -> Iterator[Description | None]:
            """Yields None where a worker hands the clip over."""
            try:
                with self._open(source, plan, **span) as reading:
                    if not all_in_workers:
                        reading.read_ahead()
                        yield None
                    description = reading.describe()
            except VideoError as error:
                description = Description(error=str(error))
            except DetectorError as error:
                description = Description(error=f"{source_name(source)}: {error}")
            yield replace(description, path=_path_of(source))

        # One more than the cores, so that none is idle while a clip waits for the interpreter's lock.
        workers, spare = 1 if is_alone else self._threads + 1, 3 * self._threads * (is_list and all_in_workers)
        try:
            for clip, description in ordered_map(
                lambda clip: (clip, next(clip)), map(steps, sources), workers, spare=spare
            ):
                yield description or next(filter(None, clip))
        finally:
            abandoned.set()

    def _build(self, wanted: Iterable[Detector | str | Path]) -> list[tuple[str, Detector]]:
        return [(name_of(one), build_detector(one, self._settings)) for one in wanted]

    @cached_property
    def _detectors_with_detail(self) -> DetectorSet:
        return DetectorSet(self._built + self._build(self._for_detail))

    def _label_scorer(self, labels: dict[str, Evidence], encoders: Callable[[], TextEncoders]) -> LabelScorer:
        if not self._detectors.open_vocabulary:
            raise InputError("labels need a detector that can look for any words, such as the default preset's")
        return LabelScorer(labels, self.knowledge, encoders())


def describe(source: Source, **options: Any) -> Description:
    """`Describer.describe` with the default models, which stay loaded for the next call."""
    return _default_describer().describe(source, **options)


@cache
def _default_describer() -> Describer:
    return Describer()


def _path_of(source: object) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None
