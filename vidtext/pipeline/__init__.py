"""Runs the stages in order. `video_pass.py` is the place to start reading."""
