"""Finds the detectors, shows them frames, and checks the evidence that they give."""
