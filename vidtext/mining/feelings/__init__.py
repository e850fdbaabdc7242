"""Mines how people feel from stories, and from tables of what people report."""

from vidtext.mining.feelings.building import mine_feelings

__all__ = ["mine_feelings"]
