"""Helpers for writing a detector. They are public: docs/detectors.md lists them."""

from functools import cache

from vidtext.core.errors import require
from vidtext.core.evidence import CUT_WATCH, OVERVIEW, WINDOW_SECONDS
from vidtext.core.files import cache_folder
from vidtext.core.parallel import usable_cores
from vidtext.core.probability import sigmoid, softmax
from vidtext.core.ranking import largest
from vidtext.knowledge import Knowledge
from vidtext.knowledge.counting import CountedPicture, Counter, shows_a_vehicle
from vidtext.knowledge.fitted import FittedWeights
from vidtext.knowledge.lexicon import ACTORS
from vidtext.models import trained_file
from vidtext.models.cache import prepared
from vidtext.models.checkpoint import Checkpoint
from vidtext.models.hub import Repository
from vidtext.models.runtime import Network
from vidtext.video.bars import content_box
from vidtext.video.blank import is_card
from vidtext.video.change import MIN_MOVING_SHARE, changed_pixels, small_grey

__all__ = [
    "CUT_WATCH",
    "MIN_MOVING_SHARE",
    "OVERVIEW",
    "WINDOW_SECONDS",
    "Checkpoint",
    "CountedPicture",
    "Counter",
    "FittedWeights",
    "Network",
    "Repository",
    "cache_folder",
    "changed_pixels",
    "content_box",
    "is_actor",
    "is_card",
    "largest",
    "prepared",
    "require",
    "shows_a_vehicle",
    "sigmoid",
    "small_grey",
    "softmax",
    "trained_file",
    "usable_cores",
]  # fmt: skip

_shipped_knowledge = cache(Knowledge)


def is_actor(noun: str) -> bool | None:
    """Whether the noun names a person, an animal or a vehicle. None if it is unknown."""
    category = _shipped_knowledge().lexicon.category(noun)
    return None if category is None else category in ACTORS
