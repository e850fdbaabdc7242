"""Follows things from frame to frame, for the motion detector, the box detectors and the actor tracker."""

from .camera import background_shift, background_transform
from .movement import Step, Track, movement_evidence
from .patches import moving_patches
from .tracker import link

__all__ = ["Step", "Track", "background_shift", "background_transform", "link", "movement_evidence", "moving_patches"]
