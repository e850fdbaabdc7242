"""Extracts each clip's features once, into the user's cache."""

import hashlib
import io
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from vidtext.core.errors import VideoError
from vidtext.core.files import atomically, cache_folder
from vidtext.core.parallel import ordered_map
from vidtext.video import Video

log = logging.getLogger(__name__)

Result = TypeVar("Result")

DIGEST_BYTES = hashlib.sha256().digest_size


class StoredFeatures(Sequence[np.ndarray]):
    """Arrays that stay on disk until they are asked for, so that memory does not grow with the clips."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = list(files)

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, index: Any) -> Any:
        return np.load(self._files[index])


def read_each(
    clips: Iterable[Path], read: Callable[[Path], Result], *, progress: bool, threads: int = 1
) -> tuple[dict[Path, Result], list[str]]:
    """What `read` gives for each clip, and the error of each clip that cannot be read, which is logged."""

    def attempt(clip: Path) -> Result | VideoError:
        try:
            return read(clip)
        except VideoError as error:
            return error

    clips = list(clips)
    outcomes = list(
        tqdm(ordered_map(attempt, clips, threads), "reading clips", len(clips), unit="clip", disable=not progress)
    )
    results = {clip: one for clip, one in zip(clips, outcomes, strict=True) if not isinstance(one, VideoError)}
    failures = [str(one) for one in outcomes if isinstance(one, VideoError)]
    if failures and not results:
        raise VideoError(f"none of the clips can be read; the first is {failures[0]}")
    for failure in failures:
        log.warning("left out %s", failure)
    return results, failures


def cached_features(clip: Path, trainable: Any) -> Path:
    """The file that holds a clip's features. A clip is known by its content, so it can be moved."""
    with Video(clip) as video:
        video.duration_seconds  # noqa: B018 (refuses a pipe or a missing file before it is hashed)
        stored = cache_folder("features", trainable.features_name, f"{content_digest(clip)}.npy")
        if not _is_intact(stored):
            features = trainable.features(frame for _, frame in video.frames([trainable.sampling]))
            _store(features, stored)
        for warning in video.warnings:
            log.warning("%s: %s", clip, warning)
    return stored


def content_digest(clip: Path) -> str:
    with clip.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _store(features: np.ndarray, target: Path) -> None:
    """A .npy file followed by its digest, which NumPy does not read."""
    np.save(content := io.BytesIO(), features)
    with atomically(target) as partial:
        partial.write_bytes(content.getvalue() + hashlib.sha256(content.getvalue()).digest())


def _is_intact(stored: Path) -> bool:
    try:
        content = stored.read_bytes()
    except OSError:
        return False
    return hashlib.sha256(content[:-DIGEST_BYTES]).digest() == content[-DIGEST_BYTES:]
