"""Turns text corpora into the knowledge that the other parts look up."""
