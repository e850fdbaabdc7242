"""The stored formats: annotations (JSON Lines), their moments (SQLite), and an index of both that can be rebuilt."""
