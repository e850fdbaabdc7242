"""Keeps of a video's events only what its description needs, so that a long video costs little memory."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from vidtext.core.clock import clock
from vidtext.core.description import Description, Event
from vidtext.core.evidence import Embedding
from vidtext.segmenting.parts import CLIP_SECONDS

Action = tuple[str | None, str | None]  # verb and object


def summarise(events: Iterable[Event], *, timeline: bool) -> Description:
    """The main event is the longest of those with the action that fills most time."""
    seconds: dict[Action, float] = defaultdict(float)
    longest: dict[Action, Event] = {}
    embeddings: list[Embedding] = []
    listed: list[Event] = []
    for event in events:
        action = event.verb, event.object
        seconds[action] += _length(event)
        longest[action] = max(longest.get(action, event), event, key=_length)
        embeddings += event.embeddings
        if timeline:
            middle = len(event.thumbnails) // 2
            listed.append(replace(event, thumbnails=event.thumbnails[middle : middle + 1]))
    main = longest[max(seconds, key=lambda action: (action[0] is not None, seconds[action]))]
    fields: dict[str, Any] = vars(main) | {"embeddings": embeddings}
    span = f"{clock(fields.pop('start_seconds'))}-{clock(fields.pop('end_seconds'))}"
    is_long = not timeline and main.sentence and sum(seconds.values()) > CLIP_SECONDS + 1
    hint = f"this is the main event, at {span}; --timeline describes each part"
    return Description(**fields, timeline=listed if timeline else None, warnings=[hint] if is_long else [])


def _length(event: Event) -> float:
    return event.end_seconds - event.start_seconds
