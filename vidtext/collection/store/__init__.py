"""The stored formats: annotations (JSON Lines) and their moments (SQLite)."""
