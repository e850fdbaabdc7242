"""Gathers a video's actors, part by part."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from vidtext.actors.tracks import Track
from vidtext.core.description import Actor, ActorEvent, TimedBox
from vidtext.core.evidence import WHOLE, Box, TrackId

SIGHTING_SECONDS = 0.5  # how long an actor is taken to stay after its last box
BOX_DECIMALS, MIN_BOX_CHANGE = 3, 0.005
MAX_EVENT_GAP_SECONDS = 1.5


@dataclass
class Entry:
    id: TrackId
    label: str
    votes: Counter[str] = field(default_factory=Counter)  # for its label, until that is settled
    voted_seconds: float = 0.0
    read_seconds: float | None = None  # when its crop was last read
    pursuing: float = 0.0  # the probability that the video model then gave to verbs of pursuit
    boxes: list[TimedBox] = field(default_factory=list)
    events: list[ActorEvent] = field(default_factory=list)

    def add_boxes(self, track: Track, region: Box = WHOLE) -> None:
        """As fractions of the picture with its bars. A box that stays put is kept only where it starts and ends."""
        whole = np.tile(region[:2], 2) + track.edges * np.tile(np.subtract(region[2:], region[:2]), 2)
        for seconds, edges in zip(track.seconds.tolist(), whole.round(BOX_DECIMALS).tolist(), strict=True):
            changes = (abs(new - old) for last in self.boxes[-2:] for new, old in zip(edges, last.box, strict=True))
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
    def __init__(self) -> None:
        self.entries: dict[tuple[bool, TrackId], Entry] = {}

    def entry(self, track: Track, label: str, *, is_users: bool) -> Entry:
        """A user's tracker keeps its ids. Other actors are numbered as they are found."""
        if (key := (is_users, track.id)) not in self.entries:
            taken: Collection[TrackId] = {entry.id for entry in self.entries.values()}
            number = next(number for number in range(len(taken) + 1, 2 * len(taken) + 2) if number not in taken)
            self.entries[key] = Entry(track.id if is_users and track.id not in taken else number, label)
        return self.entries[key]

    def actors(self, end_seconds: float) -> list[Actor]:
        actors = []
        for entry in self.entries.values():
            start, end = entry.boxes[0].seconds, entry.boxes[-1].seconds
            end = round(
                max(end, min(end + SIGHTING_SECONDS, end_seconds), *(one.end_seconds for one in entry.events)), 3
            )
            actors.append(Actor(entry.id, entry.label, start, end, entry.boxes, entry.events))
        return sorted(actors, key=lambda actor: actor.start_seconds)


def _gist(event: ActorEvent) -> tuple[object, ...]:
    return event.verb, event.object, event.other_id
