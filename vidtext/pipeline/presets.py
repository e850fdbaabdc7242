"""A preset is a choice of the pipeline's parts."""

from collections.abc import Callable
from dataclasses import dataclass

from vidtext.core.errors import InputError
from vidtext.knowledge import Knowledge
from vidtext.planning import Planner
from vidtext.planning.default import DefaultPlanner
from vidtext.planning.paper import PaperPlanner
from vidtext.wording.paper import PaperRealizer
from vidtext.wording.realizer import Realizer


@dataclass(frozen=True)
class Preset:
    detectors: tuple[str, ...]  # their entry points' names
    detail_detectors: tuple[str, ...]  # these join them for --detail
    planner: Callable[[Knowledge], Planner]
    realizer: Callable[[Knowledge], Realizer]
    feelings: str  # one of feelings.MODELS


PRESETS = {
    "default": Preset(("siglip", "xclip"), ("camera",), DefaultPlanner, Realizer, "default"),
    "paper": Preset(("detr", "stip"), (), PaperPlanner, PaperRealizer, "ens"),
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"preset is {name!r}; it must be one of {', '.join(PRESETS)}")
    return PRESETS[name]
