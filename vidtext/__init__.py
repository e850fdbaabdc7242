"""Says who is doing what in a video clip, and how they probably feel."""

import importlib
from typing import TYPE_CHECKING, Any

from vidtext.core.description import Actor, ActorEvent, Alternative, Description, Event, VideoFacts, Word
from vidtext.core.errors import DetectorError, InputError, ModelError, VideoError, VidtextError
from vidtext.core.evidence import Box, Detector, Embedding, Evidence, Frame, Sampling
from vidtext.detection.settings import Settings

if TYPE_CHECKING:
    from vidtext.collection.annotate.run import annotate
    from vidtext.collection.annotate.task import Annotation
    from vidtext.collection.export.exporter import export
    from vidtext.collection.report.page import write_report
    from vidtext.collection.search.searcher import Hit, Searcher
    from vidtext.collection.store.embeddings import read_embeddings
    from vidtext.collection.store.records import read_records
    from vidtext.describer import Describer, describe
    from vidtext.feelings import Feeling, feel
    from vidtext.mining.mine import mine
    from vidtext.training import train

# These load on first use, so that each command pays only for its own imports.
_MODULES = {
    "Annotation": "collection.annotate.task",
    "Describer": "describer",
    "Feeling": "feelings",
    "Hit": "collection.search.searcher",
    "Searcher": "collection.search.searcher",
    "annotate": "collection.annotate.run",
    "describe": "describer",
    "export": "collection.export.exporter",
    "feel": "feelings",
    "mine": "mining.mine",
    "read_embeddings": "collection.store.embeddings",
    "read_records": "collection.store.records",
    "train": "training",
    "write_report": "collection.report.page",
}

__all__ = [
    "Actor",
    "ActorEvent",
    "Alternative",
    "Annotation",
    "Box",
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
