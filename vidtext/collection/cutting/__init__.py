"""Writes a video, or a span of it, as an MP4 that holds what a viewer sees and hears, and no more."""

from vidtext.collection.cutting.writing import copy_whole, cut

__all__ = ["copy_whole", "cut"]
