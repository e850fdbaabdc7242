"""Writes annotations in other formats."""
