"""Splits a video into events, and tells them in order."""
