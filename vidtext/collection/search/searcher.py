"""Finds the spans of videos that a text describes."""

import heapq
import os
import sys
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from vidtext.collection.filters import Filters
from vidtext.collection.search.hit import Hit
from vidtext.collection.search.ranking import ranked_hits
from vidtext.collection.search.scoring import Encoders, Query, Weights
from vidtext.collection.search.sources import Source, as_source
from vidtext.collection.store.moments import store_path
from vidtext.core.errors import InputError

__all__ = ["Hit", "Searcher"]


class Searcher:
    """Searches outputs of `annotate`, videos and folders, as they are at each call. The text models load once."""

    def __init__(
        self,
        annotations: str | os.PathLike[str],
        *more: str | os.PathLike[str],
        track: int | None = None,
        progress: bool = False,
    ) -> None:
        """`track` is for videos and folders. Annotations are of the track that `annotate` was given."""
        self.annotations, self.weights = Path(annotations), Weights()
        self._sources = list({path.resolve(): path for path in map(Path, (annotations, *more))}.values())
        self._encoders, self._track, self._progress = Encoders(), track, progress

    def search(self, query: str, *, limit: int = 10, **filters: Any) -> list[Hit]:
        """The closest hits, best first, even if none is a `good_match`. Filters can stand for the query.

        They are `subject`, `verb`, `object`, `feeling` and `tag`, each a word or a list of which any will do, and
        `nobody`, `people`, `min_people`, `max_people` and `min_confidence`.
        """
        if limit < 1:
            raise InputError(f"limit is {limit}; it must be 1 or more")
        chosen_filters = Filters(**filters)
        if not (text := query.strip() or chosen_filters.words):
            raise InputError('the query is empty: say what to look for, such as "a dog in a pool"')
        sources = [as_source(source, track=self._track, progress=self._progress) for source in self._sources]
        if self._track is not None and not any(source.folder for source in sources):
            raise InputError(f"{self.annotations} is annotated already; give the track to `vidtext annotate` instead")
        if store_path(sources[0].annotations).exists():  # without it, the error should not wait for a download
            self._encoders.pictures.start_loading("text")
        encoded = Query(text, self._encoders, self.weights)
        with ExitStack() as stack:
            each = [stack.enter_context(closing(_hits(source, encoded, chosen_filters))) for source in sources]
            return list(islice(heapq.merge(*each, key=lambda hit: -hit.score), min(limit, sys.maxsize)))


def _hits(source: Source, query: Query, filters: Filters) -> Generator[Hit, None, None]:
    with closing(ranked_hits(source.annotations, query, filters, source.paths)) as hits:
        for hit in hits:
            yield hit if source.folder is None else replace(hit, path=str(source.folder / hit.path))
