"""Follows each actor through a video: where it is, whom it is near, and what is said of it alone."""
