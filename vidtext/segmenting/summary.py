"""Keeps of a video's events only what its description needs, so that a long video costs little memory."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from vidtext.core.clause import EXISTS
from vidtext.core.clock import clock
from vidtext.core.description import Description, Event
from vidtext.core.evidence import CLIP_SECONDS, Embedding
from vidtext.core.probability import SURE
from vidtext.segmenting.scenes import Scene, highest_scores, thinned
from vidtext.video.blank import is_card

Action = tuple[int, str | None, str | None]  # priority, verb, and the object or what is only there


def priority(scene: Scene, *, nobody: bool) -> int:
    """From the lowest: a blank, a title card, any other scene, traffic, somebody, and a detector's sure finding.

    A doubtful sighting of somebody ranks with the scenery, so that it is the main event only if it lasts longer.
    """
    if not scene.hypotheses or scene.sure:
        return 5 * bool(scene.hypotheses)
    if not nobody:
        is_doubtful = (
            scene.shows_somebody
            and not scene.actor_statements
            and max(one.grounds.presence for one in scene.hypotheses) < SURE
        )
        return 2 if is_doubtful else 4
    return 3 if scene.has_traffic else 1 if all(is_card(frame.image) for frame in scene.thumbnails) else 2


def summarise(events: Iterable[Event], *, timeline: bool) -> Description:
    """Of the events with the highest priority, the main one is the longest with the action that fills most time."""
    seconds: dict[Action, float] = defaultdict(float)
    longest: dict[Action, Event] = {}
    embeddings: list[Embedding] = []
    listed: list[Event] = []
    label_scores, people = None, set[int | None]()
    for event in events:
        action, label_scores = (
            (event.priority, event.verb, event.subject if event.verb == EXISTS.verb else event.object),
            highest_scores(label_scores, event.label_scores),
        )
        seconds[action] += _length(event)
        longest[action] = max(longest.get(action, event), event, key=_length)
        people.add(event.people)
        embeddings = thinned(embeddings + event.embeddings)
        if timeline:
            middle = len(event.thumbnails) // 2
            listed.append(replace(event, thumbnails=event.thumbnails[middle : middle + 1]))
    main = longest[max(seconds, key=lambda action: (action[0], seconds[action]))]
    fields: dict[str, Any] = vars(main) | {"embeddings": embeddings, "label_scores": label_scores}
    fields["people"] = max((count for count in people if count is not None), default=None)
    del fields["priority"], fields["follows_cut"]
    span = f"{clock(fields.pop('start_seconds'))}-{clock(fields.pop('end_seconds'))}"
    is_long = not timeline and main.sentence and sum(seconds.values()) > CLIP_SECONDS + 1
    hint = f"this is the main event, at {span}; --timeline describes each part"
    return Description(**fields, timeline=listed if timeline else None, warnings=[hint] if is_long else [])


def _length(event: Event) -> float:
    return event.end_seconds - event.start_seconds
