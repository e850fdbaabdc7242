"""One pass over one video, from its frames to what is said of it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from vidtext.core.description import Description, Event
from vidtext.core.parallel import ordered_map
from vidtext.pipeline.actor_reader import ActorReader
from vidtext.pipeline.plan import ReadPlan
from vidtext.pipeline.scene_reader import SceneReader
from vidtext.pipeline.stages import Stages
from vidtext.segmenting.parts import split_into_parts
from vidtext.segmenting.scenes import Scene, goes_on, join, strongest
from vidtext.segmenting.stats import VideoStats
from vidtext.segmenting.summary import priority, summarise
from vidtext.video import Video


class VideoPass:
    """Data moves one way: frames, parts, scenes, events. Each step is lazy, and holds only a few seconds of video."""

    def __init__(self, stages: Stages, video: Video, plan: ReadPlan) -> None:
        """Sets the steps up. No frame is decoded until a scene is asked for."""
        self.video, self._stages, self._plan = video, stages, plan
        self._stats = VideoStats()
        self._skim = video.plan_skim() if plan.may_skim else None
        self._actors = ActorReader(stages, plan) if plan.actors else None
        self._reader = SceneReader(stages.planner, plan)

        samplings = [*plan.samplings, *([self._actors.sampling] if self._actors else [])]
        parts = split_into_parts(video, samplings, self._stats, timeline=plan.timeline, skim=self._skim)
        threads = plan.threads if video.can_repeat else 1  # reading ahead would hold a live part back
        self._begun = ordered_map(self._reader.begin, parts, threads, spare=threads)

    def scenes(self) -> Iterator[Scene]:
        """Each part of the video as soon as it is read, with its evidence and its likely clauses."""
        for begun in self._begun:  # decoded, cut into shots and parts, and shown to the thread-safe detectors
            self._plan.stop_if_cancelled()
            scene, frames = self._reader.finish(begun)  # shown to the other detectors, and then to the planner
            scene = self._actors.see(scene, frames) if self._actors else scene
            yield self._stages.writer.with_named_doers(scene)

    def events(self, scenes: Iterable[Scene]) -> Iterator[Event]:
        """Neighbouring scenes that show one thing going on are joined, and each result gets its sentence."""
        joined = join(scenes, lambda first, second: goes_on(first, second) or self._say_the_same(first, second))
        # A sentence may change as its scene grows. Comparing again holds each event back, which a stream cannot afford.
        return map(self.event, join(joined, self._say_the_same) if self.video.can_repeat else joined)

    def describe(self) -> Description:
        """The whole video: its main event, and what else the plan asks for."""
        video, plan, searchable = self.video, self._plan, list[Event]()
        if self._actors:
            self._actors.keep_history()
        scenes = self._noting(self.scenes(), searchable) if plan.for_search else self.scenes()
        with plan.detectors.turn():  # a detector that remembers one part for the next must not be shown another video
            said = summarise(self.events(scenes), timeline=plan.timeline)
        motion = self._stats.motion * (self._skim.motion_scale if self._skim else 1)
        return replace(
            said,
            duration_seconds=round(video.duration_seconds, 3),
            video=replace(video.format, cuts=self._stats.cuts, motion=round(motion, 4)),
            actors=self._actors.actors(video.end_seconds) if self._actors else None,
            warnings=video.warnings + said.warnings,
            scenes=searchable,
            fingerprint=self._stats.fingerprint if plan.for_search else None,
        )

    def event(self, scene: Scene) -> Event:
        said = self._stages.writer.of_scene(scene, detail=self._plan.detail)
        start, end = round(scene.start_seconds, 3), round(scene.end_seconds, 3)
        rank = priority(scene, nobody=said.nobody)
        return Event(**vars(said), start_seconds=start, end_seconds=end, priority=rank, follows_cut=scene.follows_cut)

    def read_ahead(self) -> None:
        """Do now what any thread may do of the first part, which is all of a short clip."""
        self._begun = chain(list(islice(self._begun, 1)), self._begun)

    def _noting(self, scenes: Iterable[Scene], searchable: list[Event]) -> Iterator[Scene]:
        """Passes the scenes on, and lists each for search before it is joined to its neighbours."""
        for scene in scenes:
            for piece in scene.pieces or [scene]:
                if piece.repeats and searchable:
                    searchable[-1] = replace(searchable[-1], end_seconds=round(piece.end_seconds, 3))
                else:
                    searchable.append(replace(self.event(piece), thumbnails=[], alternatives=[], words=[]))
            yield scene

    def _say_the_same(self, first: Scene, second: Scene) -> bool:
        planner = self._stages.planner
        choices = [planner.choose(scene.hypotheses, 1) for scene in (first, second)]
        ours, theirs = ([one.triple for one in choice] for choice in choices)
        if ours != theirs or not ours or not (first.sure or second.sure):
            return ours == theirs
        first_clause, second_clause = (  # a sure finding may be said beside the triple
            planner.plan(choice[0], strongest(scene.evidence), detail=False).clause
            for choice, scene in zip(choices, (first, second), strict=True)
        )
        return first_clause == second_clause
