"""Follows things from frame to frame. The motion detector, the box detectors and `--actors` share one `Tracker`."""

from .assignment import link
from .camera import background_shift, background_transform
from .movement import Step, Track, movement_evidence
from .patches import moving_patches

__all__ = ["Step", "Track", "background_shift", "background_transform", "link", "movement_evidence", "moving_patches"]
