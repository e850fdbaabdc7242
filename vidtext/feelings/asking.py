"""Mental states from an activity and its actors, with no video."""

import os
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from vidtext.core.clause import Triple
from vidtext.core.description import SCHEMA, Distribution
from vidtext.core.evidence import Evidence
from vidtext.feelings.inference import Feelings
from vidtext.knowledge import Knowledge
from vidtext.knowledge.typed_words import trailing_preposition


@dataclass(frozen=True)
class Feeling:
    """What a viewer would guess. The words are those that were used, which `warnings` may explain."""

    activity: str
    subject: str
    object: str | None
    scene: str | None
    mental_states: dict[str, Distribution]  # by subject, object and all
    state_reasons: list[dict[str, Any]]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA} | asdict(self)


def feel(
    activity: str,
    subject: str = "person",
    object: str | None = None,
    *,
    scene: str | None = None,
    model: str = "default",
    knowledge: str | os.PathLike[str] | None = None,
) -> Feeling:
    """How the subject and the object of an activity, such as "hug" or "running from", probably feel.

    An unknown word gets the nearest known one, named in `warnings`, or else raises InputError.
    """
    known = Knowledge(knowledge)
    feelings = _load(known.folder.resolve(), (known.folder / "manifest.json").stat().st_mtime_ns, model)
    names, warnings = feelings.names, list[str]()
    verb, preposition = trailing_preposition(activity) if object else (activity, None)
    triple = Triple(
        names.typed_noun(subject, "subject", warnings),
        names.typed_verb(verb, warnings),
        preposition,
        None if object is None else names.typed_noun(object, "object", warnings),
    )
    place = None if scene is None else names.typed_noun(scene, "scene", warnings)
    states, reasons = feelings.infer(triple, evidence=[Evidence(place, "scene")] if place else [])
    if not reasons:
        warnings.append("only people, animals and moving vehicles have mental states, and there is none here")
    used = f"{triple.verb} {preposition}" if preposition else triple.verb
    return Feeling(used, triple.subject, triple.object, place, states, reasons, warnings)


@lru_cache(4)
def _load(folder: Path, mined_at_ns: int, model: str) -> Feelings:
    """`mined_at_ns` makes a folder that was mined again load again."""
    return Feelings(Knowledge(folder), model)
