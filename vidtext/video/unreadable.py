"""The error that every step of reading raises, and how it reaches the user."""

from collections.abc import Iterator
from contextlib import contextmanager

import av

from vidtext.core.errors import VideoError


class Unreadable(Exception):
    """Why a source gives no frames."""


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Whatever is wrong with a source comes out as a VideoError that starts with its name."""
    try:
        yield
    except Unreadable as error:
        raise VideoError(f"{name}: {error}") from error
    except av.FFmpegError as error:
        raise VideoError(f"{name}: it cannot be decoded ({error.strerror})") from error
