"""Finds two actors to whom the evidence gives different activities."""

from collections.abc import Sequence
from dataclasses import replace

from vidtext.core.evidence import Evidence
from vidtext.knowledge.labels import LabelReader

SURE = 0.5


def split_by_doer(evidence: Sequence[Evidence], reader: LabelReader) -> list[tuple[Evidence, list[Evidence]]]:
    """Each one's activity, and the evidence without the other's. An actor is known by its track, or else its noun."""

    def doer(item: Evidence) -> object:
        return reader.noun(item.subject or item.label) if item.track_id is None else (item.track_id,)

    def is_done_to(item: Evidence, other: Evidence) -> bool:
        return (item.object and reader.noun(item.object), (item.other_track_id,)).count(doer(other)) > 0

    done = [item for item in evidence if item.kind == "activity" and item.subject and item.probability >= SURE]
    best = {doer(item): item for item in sorted(done, key=lambda item: item.probability)}
    ranked = sorted(best.values(), key=lambda item: -item.probability)
    pair = (
        ranked[:1] + [one for one in ranked[1:] if reader.activity(one.label) != reader.activity(ranked[0].label)][:1]
    )
    if len(pair) < 2 or is_done_to(*pair) or is_done_to(*pair[::-1]):
        return []
    split = []
    for activity in pair:
        noun = reader.noun(activity.subject or "")
        own = [item for item in evidence if doer(item) == doer(activity)]
        shared = [
            item
            for item in evidence
            if item.kind != "activity" and best.keys().isdisjoint([doer(item), reader.noun(item.label)])
        ]
        seen = [] if any(item.kind == "object" for item in own) else [replace(activity, label=noun, kind="object")]
        split.append((activity, [replace(item, count=None) for item in (*own, *seen)] + shared))
    return split
