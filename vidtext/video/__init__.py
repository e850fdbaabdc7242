"""Video files and arrays as upright RGB frames, in one streaming pass."""

from vidtext.video.blank import is_blank
from vidtext.video.folders import VIDEO_SUFFIXES, find_clips
from vidtext.video.reader import Source, Video, read_frames

__all__ = ["VIDEO_SUFFIXES", "Source", "Video", "find_clips", "is_blank", "read_frames"]
