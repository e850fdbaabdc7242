"""Scores vidtext against people's labels."""
