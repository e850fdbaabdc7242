"""A video's sound as samples, on the same clock as its pictures."""

from vidtext.audio.reader import Samples, Sound

__all__ = ["Samples", "Sound"]
