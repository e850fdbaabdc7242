"""Standard streams that a command can rely on, whatever they are connected to."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self


class _Stream:
    """Passes everything on. After a failed write the rest goes nowhere, or it would fail again at exit."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> Self:
        return type(self)(self._stream.buffer)

    def write(self, data: str | bytes) -> int:
        # click tests a stream with an empty write and ignores the error, which must be kept for the real one.
        with self._guarded() if data else suppress(OSError):
            self._stream.write(data)
        return len(data)

    def flush(self) -> None:
        with self._guarded():
            self._stream.flush()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            self._failed(error)

    def _failed(self, error: OSError) -> None:
        raise NotImplementedError


class Messages(_Stream):
    """The work goes on when nobody can read them."""

    def _failed(self, error: OSError) -> None:
        pass


class Results(_Stream):
    def _failed(self, error: OSError) -> None:
        closed_pipe = os.name == "nt" and error.errno == errno.EINVAL  # as Windows reports one
        raise OSError(errno.EPIPE if closed_pipe else error.errno, error.strerror, "standard output") from error


def guard_streams() -> None:
    """Escape what the encoding lacks, outlive a broken stderr, and name stdout in its errors."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            # In this order each takes its own descriptor, which would otherwise go to the next file opened.
            stream = open(os.devnull, "r" if name == "stdin" else "w", encoding="utf-8")  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
    for name, guard in (("stdout", Results), ("stderr", Messages)):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            setattr(sys, name, guard(stream))
