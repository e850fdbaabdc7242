"""The data that passes between the stages, the errors, and small helpers that every layer uses."""
