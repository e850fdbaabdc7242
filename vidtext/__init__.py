"""Says who is doing what in a video clip, and how they probably feel."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vidtext.collection.annotate.run import annotate
    from vidtext.collection.annotate.task import Annotation
    from vidtext.collection.export.exporter import export
    from vidtext.collection.report.page import write_report
    from vidtext.collection.search.searcher import Hit, Searcher
    from vidtext.collection.store.embeddings import read_embeddings
    from vidtext.collection.store.records import read_records
    from vidtext.core.description import Actor, ActorEvent, Alternative, Description, Event, VideoFacts, Word
    from vidtext.core.errors import Cancelled, DetectorError, InputError, ModelError, VideoError, VidtextError
    from vidtext.core.evidence import Box, Detector, Embedding, Evidence, Frame, Sampling
    from vidtext.describer import Describer, describe
    from vidtext.detection.settings import Settings
    from vidtext.feelings import Feeling, feel
    from vidtext.mining.mine import mine
    from vidtext.training import train

# These load on first use, so that each command pays only for its own imports.
_NAMES = {
    "collection.annotate.run": ["annotate"],
    "collection.annotate.task": ["Annotation"],
    "collection.export.exporter": ["export"],
    "collection.report.page": ["write_report"],
    "collection.search.searcher": ["Hit", "Searcher"],
    "collection.store.embeddings": ["read_embeddings"],
    "collection.store.records": ["read_records"],
    "core.description": ["Actor", "ActorEvent", "Alternative", "Description", "Event", "VideoFacts", "Word"],
    "core.errors": ["Cancelled", "DetectorError", "InputError", "ModelError", "VideoError", "VidtextError"],
    "core.evidence": ["Box", "Detector", "Embedding", "Evidence", "Frame", "Sampling"],
    "describer": ["Describer", "describe"],
    "detection.settings": ["Settings"],
    "feelings": ["Feeling", "feel"],
    "mining.mine": ["mine"],
    "training": ["train"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = [
    "Actor",
    "ActorEvent",
    "Alternative",
    "Annotation",
    "Box",
    "Cancelled",
    "Describer",
    "Description",
    "Detector",
    "DetectorError",
    "Embedding",
    "Event",
    "Evidence",
    "Feeling",
    "Frame",
    "Hit",
    "InputError",
    "ModelError",
    "Sampling",
    "Searcher",
    "Settings",
    "VideoError",
    "VideoFacts",
    "VidtextError",
    "Word",
    "annotate",
    "describe",
    "export",
    "feel",
    "mine",
    "read_embeddings",
    "read_records",
    "train",
    "write_report",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'vidtext' has no attribute {name!r}")
    return getattr(importlib.import_module(f"vidtext.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
