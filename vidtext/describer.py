"""The pipeline, from a video to what is said of it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from vidtext.actor_reader import ActorReader, Tools
from vidtext.actors.tracks import with_doers_named
from vidtext.core.description import Description, Event, Statement
from vidtext.core.errors import DetectorError, InputError, VideoError
from vidtext.core.evidence import CLIP_SECONDS, Detector, Embedding, Evidence
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.detection.detector_set import DetectorSet
from vidtext.detection.label_scores import LabelScorer, TextEncoders, text_encoders
from vidtext.detection.labels import Labels, read_labels
from vidtext.detection.registry import build_detector, name_of
from vidtext.detection.settings import Settings
from vidtext.feelings import Feelings
from vidtext.knowledge import Knowledge
from vidtext.presets import find_preset
from vidtext.scene_reader import Pass, SceneReader
from vidtext.segmenting.scenes import Scene, strongest
from vidtext.segmenting.summary import priority, summarise
from vidtext.segmenting.watch import Watch
from vidtext.statement_writer import StatementWriter
from vidtext.video import Source, Video
from vidtext.video.reader import name_of as source_name
from vidtext.video.spooling import is_stream
from vidtext.wording import story


class Detections(list[Evidence]):
    """A clip's evidence, which keeps its embeddings at hand for `interpret`."""

    def __init__(self) -> None:
        self.embeddings: list[Embedding] = []


class Describer:
    """Loads the models once, fetching and preparing them on first use.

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
        self.knowledge = Knowledge(knowledge)
        self._on_progress = on_progress  # see Video
        self._threads, self._actors, self._thorough = threads or usable_cores(), actors, thorough
        own_labels = {} if labels is None else read_labels(labels, self.knowledge.lexicon)
        settings = Settings(
            knowledge=self.knowledge, labels=list(own_labels.values()), detail=detail, device=device, threads=threads
        )
        if not isinstance(detectors, list | tuple | None):
            raise InputError(f"detectors must be a list, such as [{name_of(detectors)}]")
        wanted = detectors or (*parts.detectors, *(parts.detail_detectors if detail else ()))
        self._detectors = DetectorSet([(name_of(one), build_detector(one, settings)) for one in wanted])
        self._text_encoders = partial(text_encoders, device=device, threads=threads)
        self._kept_encoders = cache(self._text_encoders)  # only for labels that change from call to call
        self._labels = self._label_scorer(own_labels, self._text_encoders) if own_labels else None
        self._realizer = realizer = parts.realizer(self.knowledge)
        self.planner = parts.planner(
            self.knowledge, lambda clause: realizer.realize(clause).words(), self._detectors.open_vocabulary
        )
        self._scenes = SceneReader(self._detectors, self.planner)
        feelings = Feelings(self.knowledge, parts.feelings)
        self._writer = StatementWriter(self.planner, realizer, feelings, detail=detail)
        self._actor_tools = Tools(self.knowledge, self._detectors, self.planner, self._writer, feelings, settings)

    def describe(
        self,
        source: Source,
        *,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
        track: int | None = None,
        timeline: bool = False,
        actors: bool | None = None,
        labels: Labels | None = None,
    ) -> Description:
        """A clip's main event. `source` is a path, bytes, a file object, or RGB arrays or Frames.

        An unreadable clip raises VideoError. `actors` and `labels` replace the describer's own for this call.
        """
        span: dict[str, Any] = {"start_seconds": start_seconds, "end_seconds": end_seconds, "track": track}
        return self._describe(source, self._threads, self._scorer_for(labels), timeline=timeline, actors=actors, **span)

    def describe_with_scenes(self, source: Source, **options: Any) -> Description:
        """`describe`, with the `scenes` and `fingerprint` that search and export need."""
        return self._describe(source, self._threads, self._labels, scenes=[], **options)

    def describe_many(self, sources: Iterable[Source], **options: Any) -> Iterator[Description]:
        """`describe` for each, lazily and in order, several at once. A clip that fails gets `error` set."""
        if isinstance(sources, str | os.PathLike) or is_stream(sources):
            raise InputError(f"describe_many takes a list of clips, such as [{_path_of(sources) or 'clip.mp4'!r}]")
        at_once = self._threads if self._detectors.thread_safe else 1
        is_one = isinstance(sources, Sequence) and len(sources) == 1
        labels = self._scorer_for(options.pop("labels", None))

        def attempt(source: Source) -> Description:
            try:
                return self._describe(source, self._threads if is_one or at_once == 1 else 1, labels, **options)
            except VideoError as error:
                return Description(path=_path_of(source), error=str(error))
            except DetectorError as error:
                return Description(path=_path_of(source), error=f"{source_name(source)}: {error}")

        # One more than the cores, so that none is idle while a clip waits for the interpreter's lock.
        workers = 1 if is_one or at_once == 1 else at_once + 1
        return ordered_map(attempt, sources, workers, spare=3 * at_once * isinstance(sources, Sequence))

    def timeline(
        self,
        source: Source | Video,
        *,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
        labels: Labels | None = None,
    ) -> Iterator[Event]:
        """The video's events, each soon after it ends. Pass a Video to read its warnings afterwards."""
        scorer = self._scorer_for(labels)
        with self._open(source, start_seconds, end_seconds) as video:
            reading = self._pass(video, self._threads, True, scorer, self._actor_reader(None, self._threads))
            yield from map(self._event, self._scenes.read(reading))

    def story(self, events: Iterable[Event]) -> Iterator[tuple[Event, str]]:
        """Each event that has a sentence, with that sentence reworded to follow the one before."""
        return story.tell(events, self._realizer.nouns)

    def detect(
        self, source: Source | Video, *, start_seconds: float | None = None, end_seconds: float | None = None
    ) -> Detections:
        """The evidence alone, likeliest first."""
        evidence = Detections()
        with self._open(source, start_seconds, end_seconds) as video:
            for scene in self._scenes.read_parts(self._pass(video, self._threads, False, self._labels, None)):
                evidence[:] = strongest([*evidence, *scene.evidence])
                evidence.embeddings += scene.embeddings
        return evidence

    def interpret(self, evidence: Iterable[Evidence], embeddings: Sequence[Embedding] = ()) -> Statement:
        """What would be said of a clip with this evidence."""
        found = with_doers_named(list(evidence))
        embeddings = embeddings or (evidence.embeddings if isinstance(evidence, Detections) else ())
        scene = Scene(0, 0, found, list(embeddings), [], self.planner.hypotheses(found, embeddings))
        return self._writer.of_scene(scene)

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

    def _pass(
        self, video: Video, threads: int, timeline: bool, labels: LabelScorer | None, actors: ActorReader | None
    ) -> Pass:
        quickly = not (self._thorough or timeline)
        skim = quickly and not actors and self._detectors.can_skim and video.can_repeat
        if skim and labels:  # they may be for something brief, in any part of a long video
            skim = video.duration_seconds <= CLIP_SECONDS
        return Pass(video, threads, timeline, labels, actors, quickly=quickly, skim=skim)

    def _scorer_for(self, labels: Labels | None) -> LabelScorer | None:
        if labels is None:
            return self._labels
        return self._label_scorer(read_labels(labels, self.knowledge.lexicon), self._kept_encoders)

    def _label_scorer(self, labels: dict[str, Evidence], encoders: Callable[[], TextEncoders]) -> LabelScorer:
        if not self._detectors.open_vocabulary:
            raise InputError("labels need a detector that can look for any words, such as the default preset's")
        return LabelScorer(labels, self.knowledge, encoders())

    def _describe(
        self,
        source: Source,
        threads: int,
        labels: LabelScorer | None,
        *,
        timeline: bool = False,
        actors: bool | None = None,
        scenes: list[Event] | None = None,
        **span: Any,
    ) -> Description:
        reader, on_part = self._actor_reader(actors, threads), None if scenes is None else partial(self._note, scenes)
        with Video(source, threads=threads, on_progress=self._on_progress, **span) as video:
            reading = replace(self._pass(video, threads, timeline, labels, reader), on_part=on_part)
            said = summarise(map(self._event, self._scenes.read(reading)), timeline=timeline)
            motion = round(reading.watch.motion * (video.skim.typical_share if video.skim else 1), 4)
            facts = replace(video.format, cuts=reading.watch.cuts, motion=motion)
            fingerprint = None if scenes is None else self._add_scenes(scenes, reading).fingerprint
            return replace(
                said,
                path=_path_of(source),
                duration_seconds=round(video.duration_seconds, 3),
                video=facts,
                actors=reader.actors(video.end_seconds) if reader else None,
                warnings=video.warnings + said.warnings,
                scenes=scenes or [],
                fingerprint=fingerprint,
            )

    def _add_scenes(self, scenes: list[Event], first: Pass) -> Watch:
        """A second pass finds the scenes of a video that was skimmed, or of a short clip that has several."""
        video = first.video
        is_short = not first.timeline and video.end_seconds - video.start_seconds <= CLIP_SECONDS + 1
        if not (video.skim or (is_short and len(scenes) < first.watch.runs and self._detectors.open_vocabulary)):
            return first.watch
        before = len(scenes)
        second = replace(first, actors=None, split=True, only_if_several=True, skim=False, watch=Watch())
        deque(SceneReader(self._detectors.open_only, self.planner).read_parts(second), 0)
        if len(scenes) > before:
            del scenes[:before]
        return second.watch

    def _note(self, scenes: list[Event], part: Scene) -> None:
        if part.repeats and scenes:
            scenes[-1] = replace(scenes[-1], end_seconds=round(part.end_seconds, 3))
        else:
            scenes.append(replace(self._event(part), thumbnails=[], alternatives=[], words=[]))

    def _actor_reader(self, wanted: bool | None, threads: int) -> ActorReader | None:
        return ActorReader(self._actor_tools, threads) if (self._actors if wanted is None else wanted) else None

    def _event(self, scene: Scene) -> Event:
        start, end = round(scene.start_seconds, 3), round(scene.end_seconds, 3)
        said = self._writer.of_scene(scene)
        return Event(**vars(said), start_seconds=start, end_seconds=end, priority=priority(scene, nobody=said.nobody))


def describe(source: Source, **options: Any) -> Description:
    """`Describer.describe` with the default models, which stay loaded for the next call."""
    return _default_describer().describe(source, **options)


@cache
def _default_describer() -> Describer:
    return Describer()


def _path_of(source: object) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None
