"""Turns clauses into English sentences."""
