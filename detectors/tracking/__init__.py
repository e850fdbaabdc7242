"""Follows things from frame to frame, for the motion detector and the box detectors alike."""

from .camera import background_shift, background_transform
from .movement import Step, Track, movement_evidence
from .tracker import link

__all__ = ["Step", "Track", "background_shift", "background_transform", "link", "movement_evidence"]
