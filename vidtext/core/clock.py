"""Times as people read them."""


def clock(seconds: float) -> str:
    """As on a player: 0:07, 12:30, 1:02:05."""
    minutes, whole_seconds = divmod(int(seconds + 0.5), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{whole_seconds:02}" if hours else f"{minutes}:{whole_seconds:02}"
