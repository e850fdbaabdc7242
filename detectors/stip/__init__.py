"""The activity classifier of Laptev et al. 2008: space-time interest points, visual words and an SVM."""

from .detector import StipDetector

__all__ = ["StipDetector"]
