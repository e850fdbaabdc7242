"""Describes many clips in worker processes, and goes on after a stop."""
