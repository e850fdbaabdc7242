"""Teaches vidtext from a user's own clips. Clips with captions and no labels go through `.discovery`."""

from vidtext.training.activities import cross_validate, train
from vidtext.training.captions import read_captions
from vidtext.training.platt import calibrate
from vidtext.training.report import Report

__all__ = ["Report", "calibrate", "cross_validate", "read_captions", "train"]
