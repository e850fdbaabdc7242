"""Measurements of vidtext. README.md lists the commands."""
