"""Detectors that draw boxes: one small adapter for each outside model, over a common base."""

from .base import BoxDetector
from .sightings import Sightings

__all__ = ["BoxDetector", "Sightings"]
