"""Helpers for writing a detector. They are public: docs/detectors.md lists them."""

from vidtext.core.errors import require
from vidtext.core.files import cache_folder
from vidtext.core.parallel import usable_cores
from vidtext.core.ranking import largest
from vidtext.knowledge.lexicon import PLAIN_PEOPLE
from vidtext.models import trained_file
from vidtext.models.cache import prepared
from vidtext.models.checkpoint import Checkpoint
from vidtext.models.hub import Repository
from vidtext.models.runtime import Network
from vidtext.video.bars import content_box

__all__ = [
    "PLAIN_PEOPLE", "Checkpoint", "Network", "Repository", "cache_folder", "content_box", "largest", "prepared",
    "require", "trained_file", "usable_cores",
]  # fmt: skip
