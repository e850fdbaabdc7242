"""Lets a video or a folder be searched as annotations are, by annotating it into the cache."""

import hashlib
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock
from tqdm import tqdm

from vidtext.collection.search.cuts import times_cut
from vidtext.core.errors import InputError
from vidtext.core.files import cache_folder
from vidtext.video.folders import is_video

if TYPE_CHECKING:
    from vidtext.collection.annotate.clips import Clips

log = logging.getLogger(__name__)


class Source(NamedTuple):
    annotations: Path
    folder: Path | None = None  # as it was named, if its videos are searched directly
    paths: frozenset[str] = frozenset()  # of those videos. The cache also keeps the records of others


def as_source(source: Path, *, track: int | None, progress: bool) -> Source:
    """Only new and changed videos are read, so a second search is quick."""
    if not (source.is_dir() or (source.is_file() and is_video(source))):
        return Source(source)
    from vidtext.collection.annotate.run import Run

    clips = _videos_in(source)
    name = hashlib.sha256(os.fsencode(source.resolve()) + (b"" if track is None else b"\0%d" % track)).hexdigest()[:24]
    (output := cache_folder("searches", name, "videos.jsonl")).parent.mkdir(parents=True, exist_ok=True)
    errors: list[str] = []
    # A second search of the same videos waits for the first, and then finds them read.
    with FileLock(output.with_name("search.lock")), Run(clips, output, redo=True, track=track) as run:
        hidden = None if progress and run.waiting else True
        for annotation in tqdm(run, "reading videos", len(run.waiting), leave=False, unit="clip", disable=hidden):
            errors += filter(None, [annotation.error])
    if len(errors) == run.total:
        raise InputError(f"cannot search {source}: {errors[0] if errors else 'it has no video, only sound'}")
    for error in errors:
        log.warning("left out: %s", error)
    return Source(output, source if source.is_dir() else source.parent, frozenset(clips.keys))


def _videos_in(source: Path) -> "Clips":
    """Without search's own cuts, which would repeat the hits, unless there is nothing else."""
    from vidtext.collection.annotate.clips import gather

    clips = gather(source)
    fewest = min(map(times_cut, clips.keys))
    keys = [key for key in clips.keys if times_cut(key) == fewest]
    if count := len(clips.keys) - len(keys):
        log.warning(
            "passed over %d of search's own cuts in %s; name them or their folder to search them", count, source
        )
    return clips._replace(keys=keys)
