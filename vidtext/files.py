"""The user's cache, and writes that are whole or absent."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, which VIDTEXT_CACHE moves. It may not exist yet."""
    return Path(os.environ.get("VIDTEXT_CACHE") or platformdirs.user_cache_dir("vidtext"), *parts)


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Give a path at which to make a file or a new folder; it becomes `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".vidtext-", dir=target.parent))
    try:
        yield scratch / target.name
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch)
