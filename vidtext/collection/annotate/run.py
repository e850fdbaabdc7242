"""Annotates many clips: finds them, leaves out the finished ones, and keeps each result as it comes."""

import logging
import os
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from vidtext.collection.annotate.child import WorkerConfig
from vidtext.collection.annotate.clips import Clips, ClipSource, gather
from vidtext.collection.annotate.cluster import annotate_on_ray
from vidtext.collection.annotate.pool import annotate_here, default_workers
from vidtext.collection.annotate.recipe import Recipe
from vidtext.collection.annotate.task import Annotation, Outcome
from vidtext.collection.store.journal import Journal
from vidtext.core.errors import InputError
from vidtext.core.parallel import usable_cores
from vidtext.video.folders import SOUND_ONLY
from vidtext.video.reader import check_range

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 120.0


def annotate(
    clips: ClipSource, output: str | os.PathLike[str] | None = None, **options: Any
) -> Generator[Annotation, None, None]:
    """Yield each clip's annotation as it is made. Nothing happens until the first is asked for.

    `clips` is a folder, a text file of paths, or the paths themselves. With an `output`, each annotation is
    on the disk before it is yielded, and clips that the file already has are passed over. `options` are
    `workers`, `ray`, `timeout_seconds` and `redo`, and the keyword arguments of Describer and of its `describe`.
    """
    with Run(clips, output, **options) as run:
        yield from run


class Run:
    """`annotate`, for callers that need the counts beforehand: enter it, then iterate once."""

    def __init__(
        self,
        clips: ClipSource | Clips,
        output: str | os.PathLike[str] | None = None,
        *,
        workers: int | None = None,
        ray: str | None = None,
        timeout_seconds: float = TIMEOUT_SECONDS,
        redo: bool = False,
        **options: Any,
    ) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"workers is {workers}; it must be 1 or more")
        if not timeout_seconds > 0:
            raise InputError(f"the timeout is {timeout_seconds:g} s; it must be more than 0")
        check_range(options.get("start_seconds"), options.get("end_seconds"))
        self._workers, self._ray, self._redo = workers, ray, redo
        self.clips = clips if isinstance(clips, Clips) else gather(clips)
        self.waiting = self.clips.keys
        self.total = len(self.clips.keys)  # falls when a file turns out to hold only sound
        recipe = Recipe.from_options(options)
        provenance = recipe.provenance()
        self._config = WorkerConfig(recipe, provenance, self.clips.folder, timeout_seconds, Path.cwd())
        self._journal = (
            None if output is None else Journal(Path(output), self.clips.folder, self.clips.keys, provenance)
        )
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        if journal := self._journal:
            self._resources.enter_context(journal)
            old = journal.from_other_releases()
            if old and not self._redo:
                log.warning(
                    "%d clips keep the records that another release of vidtext made. "
                    "To describe them again, add --redo (redo=True in Python)",
                    len(old),
                )
            again = set(old if self._redo else ())
            self.waiting = [key for key in self.clips.keys if key not in journal or key in again]
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def __iter__(self) -> Generator[Annotation, None, None]:
        for outcome in self._resources.enter_context(closing(self._outcomes())) if self.waiting else ():
            if outcome.sound_only and outcome.annotation.path not in self.clips.named:
                self.clips.passed_over[SOUND_ONLY] += 1
                self.total -= 1
                continue
            if self._journal:
                self._journal.add(outcome.annotation.to_dict(), outcome.stamp, outcome.moments)
            yield outcome.annotation
        if self._journal:
            self._journal.finish()

    def _outcomes(self) -> Generator[Outcome, None, None]:
        if self._ray:
            return annotate_on_ray(self._with_threads(1), self.waiting, self._ray, self._workers)
        asked = self._workers or default_workers()
        count = min(asked, len(self.waiting))
        # With fewer clips than workers, the spare workers' cores go to the rest.
        threads = max(1, min(asked, usable_cores()) // count)
        return annotate_here(self._with_threads(threads), self.waiting, count)

    def _with_threads(self, threads: int) -> WorkerConfig:
        recipe = self._config.recipe
        return self._config._replace(recipe=replace(recipe, setup={"threads": threads} | recipe.setup))
