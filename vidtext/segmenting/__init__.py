"""Splits a video into parts, and joins those that show one event."""
