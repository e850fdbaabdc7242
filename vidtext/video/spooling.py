"""Puts a video that comes as bytes or a file object into a temporary file, since it is read more than once."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vidtext.video.unreadable import Unreadable


def is_stream(source: Any) -> bool:
    return isinstance(source, bytes | bytearray | memoryview) or hasattr(source, "read")


@contextmanager
def spooled(source: Any) -> Iterator[str]:
    """A file object is read from where it stands, and left open."""
    with tempfile.TemporaryDirectory(prefix="vidtext-") as folder:
        with (path := Path(folder, "video")).open("wb") as file:
            try:
                shutil.copyfileobj(source if hasattr(source, "read") else io.BytesIO(source), file)
            except (TypeError, UnicodeDecodeError) as error:
                raise Unreadable('it gives text; open it with "rb"') from error
            except (OSError, ValueError) as error:
                raise Unreadable(f"it cannot be read ({error})") from error
        yield str(path)
