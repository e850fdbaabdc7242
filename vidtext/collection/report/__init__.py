"""Annotations as one web page."""
