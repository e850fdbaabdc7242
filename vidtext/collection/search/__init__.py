"""Finds clips and moments by meaning."""
