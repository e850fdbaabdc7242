"""The stages that a describer loads once, and shares among all its calls and threads."""

from functools import cached_property
from typing import Any

from vidtext.detection.registry import find_tracker
from vidtext.detection.settings import Settings
from vidtext.feelings import Feelings
from vidtext.pipeline.presets import Preset
from vidtext.pipeline.statement_writer import StatementWriter


class Stages:
    def __init__(self, preset: Preset, settings: Settings) -> None:
        self._settings, self.knowledge = settings, settings.knowledge
        self.realizer = realizer = preset.realizer(self.knowledge)
        self.planner = preset.planner(self.knowledge)
        self.feelings = Feelings(self.knowledge, preset.feelings)
        self.writer = StatementWriter(self.planner, realizer, self.feelings)

    @cached_property
    def tracker(self) -> Any:
        """It loads its model only when it is first used, since a user's detector may do the tracking."""
        return find_tracker()(self._settings)
