"""Reads people's captions of clips."""

import json
import os
from pathlib import Path

from vidtext.core.errors import InputError


def read_captions(*paths: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Join JSON files of the form {"clip name": ["a caption", ...]}. A lone caption needs no list."""
    captions: dict[str, list[str]] = {}
    for path in paths:
        try:
            # Each object stays a tuple of pairs, so that a name given twice loses no captions.
            content = json.loads(Path(path).read_bytes(), object_pairs_hook=tuple)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: not JSON in UTF-8: {error}") from error
        if not isinstance(content, tuple) or not content:
            raise InputError(f'{path}: must have the form {{"clip name": ["a caption", ...]}}')
        for name, value in content:
            texts = value if isinstance(value, list) else [value]
            if not all(isinstance(text, str) for text in texts):
                raise InputError(f"{path}: the captions of {name} must be text, or a list of texts")
            captions.setdefault(name.strip(), []).extend(" ".join(t.split()) for t in texts if t.strip())
    return captions
