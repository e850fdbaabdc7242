"""Mines how people feel from stories, and from tables of what people report."""

from vidtext.mining.feelings.building import copy_shipped_feelings, mine_feelings

__all__ = ["copy_shipped_feelings", "mine_feelings"]
