"""Says who is doing what in a video clip, and how they probably feel."""

from vidtext.description import Alternative, Description, Event, Word
from vidtext.errors import DetectorError, InputError, ModelError, VideoError, VidtextError
from vidtext.evidence import Box, Detector, Embedding, Evidence, Frame, Sampling, Settings

__all__ = [
    "Alternative",
    "Box",
    "Description",
    "Detector",
    "DetectorError",
    "Embedding",
    "Event",
    "Evidence",
    "Frame",
    "InputError",
    "ModelError",
    "Sampling",
    "Settings",
    "VideoError",
    "VidtextError",
    "Word",
]
