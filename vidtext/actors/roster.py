"""Gathers a video's actors, part by part."""

from collections import Counter, deque
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice

import numpy as np

from vidtext.actors.tracks import ActorTrack
from vidtext.core.description import Actor, ActorEvent, TimedBox
from vidtext.core.evidence import WHOLE, Box, TrackId

SIGHTING_SECONDS = 0.5  # how long an actor is taken to stay after its last box
BOX_DECIMALS, MIN_BOX_CHANGE = 3, 0.005
MAX_EVENT_GAP_SECONDS = 1.5
MEMORY_SECONDS = 30  # after an actor was last seen, by a roster that keeps no history


@dataclass
class Entry:
    id: TrackId
    label: str
    boxes: deque[TimedBox] = field(default_factory=deque)
    events: deque[ActorEvent] = field(default_factory=deque)
    votes: Counter[str] = field(default_factory=Counter)  # for its label, until that is settled
    voted_seconds: float = 0.0
    read_seconds: float | None = None  # when its crop was last read
    pursuing: float = 0.0  # the probability that the video model then gave to verbs of pursuit

    def add_boxes(self, track: ActorTrack, region: Box = WHOLE) -> None:
        """As fractions of the picture with its bars. A box that stays put is kept only where it starts and ends."""
        whole = np.tile(region[:2], 2) + track.edges * np.tile(np.subtract(region[2:], region[:2]), 2)
        for seconds, edges in zip(track.seconds.tolist(), whole.round(BOX_DECIMALS).tolist(), strict=True):
            changes = (
                abs(new - old)
                for last in islice(reversed(self.boxes), 2)
                for new, old in zip(edges, last.box, strict=True)
            )
            if len(self.boxes) > 1 and max(changes) < MIN_BOX_CHANGE:
                self.boxes.pop()
            self.boxes.append(TimedBox(round(seconds, 3), Box(*edges)))

    def add_event(self, event: ActorEvent) -> None:
        """One that only goes on with the last is joined to it, in the surer one's words."""
        last = self.events[-1] if self.events else None
        if last and _gist(last) == _gist(event) and event.start_seconds - last.end_seconds <= MAX_EVENT_GAP_SECONDS:
            surer = max(self.events.pop(), event, key=lambda one: one.confidence)
            event = replace(surer, start_seconds=last.start_seconds, end_seconds=event.end_seconds)
        elif last and last.end_seconds > event.start_seconds:
            event = replace(event, start_seconds=min(last.end_seconds, event.end_seconds))
        self.events.append(event)


class Roster:
    """Without `keeps_history`, it holds only who is about now, so it does not grow with the video."""

    def __init__(self, *, keeps_history: bool = False) -> None:
        self.entries: dict[tuple[bool, TrackId], Entry] = {}
        self._keeps_history, self._taken_ids, self._numbers = keeps_history, set[TrackId](), count(1)

    def entry(self, track: ActorTrack, label: str, *, is_users: bool) -> Entry:
        """A user's tracker keeps its ids. Other actors are numbered as they are found."""
        if (key := (is_users, track.id)) not in self.entries:
            choices = chain([track.id] * is_users, self._numbers)
            self._taken_ids.add(actor_id := next(one for one in choices if one not in self._taken_ids))
            kept = None if self._keeps_history else 2
            self.entries[key] = Entry(actor_id, label, deque(maxlen=kept), deque(maxlen=kept))
        return self.entries[key]

    def forget_before(self, seconds: float) -> None:
        if not self._keeps_history:
            gone = [key for key, one in self.entries.items() if one.boxes[-1].seconds < seconds - MEMORY_SECONDS]
            self._taken_ids -= {self.entries.pop(key).id for key in gone}

    def actors(self, end_seconds: float) -> list[Actor]:
        actors = []
        for entry in self.entries.values():
            start, end = entry.boxes[0].seconds, entry.boxes[-1].seconds
            end = round(
                max(end, min(end + SIGHTING_SECONDS, end_seconds), *(one.end_seconds for one in entry.events)), 3
            )
            actors.append(Actor(entry.id, entry.label, start, end, list(entry.boxes), list(entry.events)))
        return sorted(actors, key=lambda actor: actor.start_seconds)


def _gist(event: ActorEvent) -> tuple[object, ...]:
    return event.verb, event.object, event.other_id
