"""The stored formats: annotations (JSON Lines), their `annotation` notes, and their moments (SQLite)."""
