"""The error that every step of reading raises."""


class Unreadable(Exception):
    """Why a source gives no frames. `Video` adds the source's name."""
