"""The pipeline again, for each actor: its track gives crops, which are read as a whole picture is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vidtext.actors.pursuit import PursuitModel, pursuit_verbs
from vidtext.actors.readings import Readings
from vidtext.actors.relations import relate
from vidtext.actors.roster import SIGHTING_SECONDS, Entry, Roster
from vidtext.actors.tracks import ActorTrack, tracks_in
from vidtext.core.clause import Hypothesis
from vidtext.core.description import Actor, ActorEvent, ActorStatement, Statement
from vidtext.core.evidence import WHOLE, Embedding, Evidence, Frames, TrackId
from vidtext.core.parallel import ordered_map
from vidtext.detection.detector_set import DetectorSet
from vidtext.knowledge.labels import LabelReader
from vidtext.pipeline.plan import ReadPlan
from vidtext.pipeline.stages import Stages
from vidtext.segmenting.scenes import Scene

TRACKER = "tracker"
EVENT_SECONDS = 5  # about how long each of an actor's events lasts
READ_SECONDS = 2.4  # of the middle of an event, from which the actor's crops are taken
# Readings cost most of the time, so in a crowd only the most prominent actors get them.
FIRST_READINGS, READINGS_PER_SECOND, MAX_SAVED_READINGS = 4, 0.3, 6
NAMING_SECONDS = 1.8  # somebody who is just coming in is half out of view
SURE_CLAUSE = 0.5  # its confidence
LONE_SIZE = 0.35  # a lone actor this large is what the whole picture shows


class _Seen(NamedTuple):
    """One actor in one window."""

    track: ActorTrack
    entry: Entry
    scene: Scene


class _Part(NamedTuple):
    """What the tracker says of one part of the video, and its frames."""

    entries: dict[TrackId, Entry]
    activities: list[Evidence]
    frames: Frames


class ActorReader:
    """For one video, whose parts it sees in order."""

    def __init__(self, stages: Stages, plan: ReadPlan) -> None:
        self.sampling, self._stages = stages.tracker.sampling, stages
        self._open_detectors = plan.detectors.open_vocabulary
        self._threads = plan.threads if self._open_detectors.thread_safe else 1
        self._readings, self._labels = Readings(stages.knowledge), LabelReader(stages.knowledge)
        self._pursuit = stages.knowledge.read(PursuitModel.load)
        self._roster, self._tracker, self._is_users = Roster(), DetectorSet([]), False
        self._budget = float(FIRST_READINGS)

    def keep_history(self) -> None:
        """Call this first, if `actors` is to list them all. Otherwise an actor is forgotten soon after it has gone."""
        self._roster = Roster(keeps_history=True)

    def actors(self, end_seconds: float) -> list[Actor]:
        return self._roster.actors(end_seconds)

    def see(self, scene: Scene, frames: Frames) -> Scene:
        """The scene, with what each actor does in it."""
        self._roster.forget_before(scene.start_seconds)
        evidence = self._tracked(scene, frames)
        tracks = tracks_in(evidence, scene.start_seconds)
        entries = {key: self._entry(track) for key, track in tracks.items()}
        region = next((found[0].region for found in frames.values() if found), WHOLE)
        for key, track in tracks.items():
            entries[key].add_boxes(track, region)
        activities = [item for item in evidence if item.kind == "activity" and item.track_id in tracks]
        activities = activities if self._is_users else self._pursuit.choose(activities, self._pursuing(scene))
        part, windows = _Part(entries, activities, frames), []
        count = max(1, round(scene.seconds / EVENT_SECONDS))
        for start, end in pairwise(np.linspace(scene.start_seconds, scene.end_seconds, count + 1).tolist()):
            present = [one for track in tracks.values() if (one := track.between(start, end + 1e-3))]
            windows.append(self._read_window(replace(scene, start_seconds=start, end_seconds=end), present, part))
        self._name([one for seen in windows for one in seen])
        return replace(scene, actor_statements=[one for seen in windows for one in self._statements(seen, part, scene)])

    def _tracked(self, scene: Scene, frames: Frames) -> list[Evidence]:
        self._is_users |= any(item.track_id is not None for item in scene.evidence)
        if self._is_users:
            return scene.evidence
        if not self._tracker:
            self._tracker = DetectorSet([(TRACKER, self._stages.tracker.for_video())])
        return self._tracker.detect(frames)[0]

    def _entry(self, track: ActorTrack) -> Entry:
        return self._roster.entry(track, self._labels.noun(track.sighting.label), is_users=self._is_users)

    def _pursuing(self, scene: Scene) -> dict[str, float]:
        return pursuit_verbs(scene.evidence, self._labels, self._stages.feelings.tables.verbs)

    def _read_window(self, window: Scene, tracks: list[ActorTrack], part: _Part) -> list[_Seen]:
        entries, activities, frames = part
        self._budget = min(MAX_SAVED_READINGS, self._budget + READINGS_PER_SECOND * window.seconds)
        linked = {key for item in activities for key in (item.track_id, item.other_track_id)}
        if window.repeats:  # whoever was read goes on as they were
            for entry in (entries[track.id] for track in tracks if track.id not in linked):
                if entry.events and entry.events[-1].end_seconds >= window.start_seconds - SIGHTING_SECONDS:
                    entry.events[-1] = replace(entry.events[-1], end_seconds=round(window.end_seconds, 3))
                    tracks = [track for track in tracks if entries[track.id] is not entry]

        def need(track: ActorTrack) -> tuple[bool, float]:
            last = entries[track.id].read_seconds
            waited = 3 if last is None else min(2, (window.start_seconds - last) / EVENT_SECONDS)
            return track.id in linked, track.prominence * waited

        is_lone = len(tracks) == 1 and tracks[0].size >= LONE_SIZE and bool(window.hypotheses)
        ranked = sorted(tracks, key=need, reverse=True)
        cropped = [] if is_lone or not self._open_detectors else ranked[: math.floor(self._budget)]
        self._budget -= len(cropped)

        def read(track: ActorTrack) -> _Seen:
            evidence, embeddings = list[Evidence](), list[Embedding]()
            if track in cropped:
                evidence, embeddings = self._open_detectors.detect(self._crops(track, frames))
            elif is_lone:
                evidence = [item for item in window.evidence if item.open_vocabulary]
                embeddings = window.embeddings
            own = [
                item for item in activities if item.track_id == track.id and self._is_users and _overlaps(item, window)
            ]
            evidence += [replace(track.sighting, count=1), *own]
            hypotheses = self._stages.planner.hypotheses(evidence, embeddings) if len(evidence) > 1 else []
            entries[track.id].read_seconds = window.start_seconds if hypotheses else entries[track.id].read_seconds
            start, end = max(track.seconds[0], window.start_seconds), track.seconds[-1] + SIGHTING_SECONDS
            is_to_the_end = end + SIGHTING_SECONDS >= window.end_seconds
            scene = Scene(start, window.end_seconds if is_to_the_end else end, evidence, embeddings, hypotheses)
            if embeddings:
                entries[track.id].pursuing = sum(self._pursuing(scene).values())
            return _Seen(track, entries[track.id], scene)

        return list(ordered_map(read, ranked, self._threads))

    def _crops(self, track: ActorTrack, frames: Frames) -> Frames:
        middle = (track.seconds[0] + track.seconds[-1]) / 2
        reach = min(READ_SECONDS, track.seconds[-1] - track.seconds[0] + SIGHTING_SECONDS) / 2
        near = [frame for frame in frames.get(self.sampling, []) if abs(frame.seconds - middle) <= reach]
        crops = track.crops(near) if near else []
        rate = self.sampling.frames_per_second
        return {one: crops[:: max(1, round(rate / one.frames_per_second))] for one in self._open_detectors.samplings}

    def _name(self, seen: Sequence[_Seen]) -> None:
        """A label is settled once the actor has been read for long enough. A user's own stays."""
        unnamed = [one for one in seen if one.entry.voted_seconds < NAMING_SECONDS and not self._is_users]
        for _, entry, scene in unnamed:
            if votes := self._readings.votes(scene.hypotheses, entry.label):
                entry.votes.update({noun: share * scene.seconds for noun, share in votes.items()})
                entry.voted_seconds += scene.seconds
        for _, entry, _ in unnamed:
            if entry.voted_seconds >= NAMING_SECONDS:
                entry.label = entry.votes.most_common(1)[0][0]

    def _statements(self, seen: list[_Seen], part: _Part, whole: Scene) -> Iterator[ActorStatement]:
        seen = sorted(seen, key=lambda one: -one.track.prominence)
        links = [
            item if self._is_users else self._checked(item, part, whole)
            for item in part.activities
            if item.other_track_id in part.entries
            if any(one.track.id in (item.track_id, item.other_track_id) and _overlaps(item, one.scene) for one in seen)
        ]
        labels: dict[TrackId | None, str] = {key: entry.label for key, entry in part.entries.items()}
        # With no activity at all, the whole picture's verb is only what text suggests.
        readings = whole.hypotheses if any(item.kind == "activity" for item in whole.evidence) else []
        shared = self._readings.of_several(readings)  # what a group does, an unread member does
        own = {one.track.id: one.scene.hypotheses or shared for one in seen}
        doings = relate([one.track for one in seen], own, readings, links, labels, self._readings)
        embeddings = {one.track.id: one.scene.embeddings for one in seen}
        for track, entry, scene in seen:
            if not (doing := doings[track.id]).readings:
                continue
            is_of_whole = doing.other is not None or doing.received_action or not scene.hypotheses
            evidence = [*scene.evidence, *filter(None, [doing.link]), *(whole.evidence if is_of_whole else ())]
            others = None if doing.other is None else embeddings.get(doing.other, ())
            scene = replace(scene, evidence=evidence, hypotheses=doing.readings)
            said = self._stages.writer.of_hypotheses(scene, objects_embeddings=others)
            if doing.received_action:
                said = self._as_done_to(said, doing.received_action, scene)
            event = ActorEvent(
                **vars(replace(said, alternatives=[], embeddings=[])),
                start_seconds=round(float(scene.start_seconds), 3),
                end_seconds=round(float(scene.end_seconds), 3),
                other_id=None if doing.other is None else part.entries[doing.other].id,
            )
            entry.add_event(event)
            is_sure, is_interaction = said.confidence >= SURE_CLAUSE, doing.link is not None or doing.is_of_whole
            yield ActorStatement(event, entry.id, said.verb, track.prominence, is_sure, is_interaction)

    def _checked(self, link: Evidence, part: _Part, whole: Scene) -> Evidence:
        pair = (entry for key, entry in part.entries.items() if key in (link.track_id, link.other_track_id))
        return self._pursuit.checked(link, sum(self._pursuing(whole).values()), max(one.pursuing for one in pair))

    def _as_done_to(self, said: Statement, received_action: Hypothesis, scene: Scene) -> Statement:
        """An actor's feelings come from what is done to it, more than from what it does meanwhile."""
        states, reasons = self._stages.feelings.infer(
            received_action.triple, [received_action], scene.evidence, scene.embeddings
        )
        own = [reason | {"role": "subject", "who": said.subject} for reason in reasons if reason["role"] == "object"]
        states = {"subject": states["object"], "object": {}, "all": states["object"]}
        passive = (clause := scene.hypotheses[0].clause) and clause.action.passive
        return replace(said, verb=f"be {passive}" if passive else said.verb, mental_states=states, state_reasons=own)


def _overlaps(item: Evidence, scene: Scene) -> bool:
    """Evidence with no time holds throughout."""
    if item.seconds is None:
        return True
    return item.seconds < scene.end_seconds and (item.end_seconds or item.seconds) >= scene.start_seconds
