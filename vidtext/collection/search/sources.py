"""Lets a video or a folder be searched as annotations are, by annotating it into the cache."""

import hashlib
import logging
import os
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from vidtext.core.errors import InputError
from vidtext.core.files import cache_folder
from vidtext.video.folders import is_video

log = logging.getLogger(__name__)


class Source(NamedTuple):
    annotations: Path
    folder: Path | None = None  # as it was named, if its videos are searched directly


def opened(source: Path, *, progress: bool) -> Source:
    """Only new and changed videos are read, so a second search is quick."""
    if not (source.is_dir() or (source.is_file() and is_video(source))):
        return Source(source)
    from vidtext.collection.annotate.run import Run

    name = hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:24]
    (output := cache_folder("searches", name, "videos.jsonl")).parent.mkdir(parents=True, exist_ok=True)
    errors: list[str] = []
    with Run(source, output, redo=True) as run:
        hidden = None if progress and run.waiting else True
        for annotation in tqdm(run, "reading videos", len(run.waiting), leave=False, unit="clip", disable=hidden):
            errors += filter(None, [annotation.error])
    if len(errors) == run.total:
        raise InputError(f"cannot search {source}: {errors[0] if errors else 'it has no video, only sound'}")
    for error in errors:
        log.warning("left out: %s", error)
    return Source(output, source if source.is_dir() else source.parent)
