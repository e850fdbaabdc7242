"""Ranks the hits of one annotation file. The vectors stream past once, and only the best clips' records are read."""

import heapq
import logging
from collections.abc import Collection, Generator, Iterator
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path

import numpy as np

from vidtext.collection.filters import Filters
from vidtext.collection.search.clip_hits import hits_in
from vidtext.collection.search.hit import Hit
from vidtext.collection.search.scoring import Query
from vidtext.collection.store.clip_files import ClipFiles, Fault
from vidtext.collection.store.coverage import report_unfilterable, report_unsearchable
from vidtext.collection.store.index import RecordIndex
from vidtext.collection.store.statements import naming_damage
from vidtext.models.siglip import Encoder
from vidtext.models.xclip import VideoEncoder

log = logging.getLogger(__name__)

_ROUNDING_MARGIN = 1e-6


def ranked_hits(
    annotations: Path, query: Query, filters: Filters, only: Collection[str] = ()
) -> Generator[Hit, None, None]:
    """Best first, of all the clips or `only` of some. A hit is given once no unread clip can beat it."""
    with RecordIndex(annotations) as index:
        for field in filters.picture_fields:
            report_unfilterable(index, field)
        keys = index.matching(filters.conditions) if filters.conditions else None
        videos, order, offered_missing = ClipFiles(index), count(), set[str]()
        waiting: list[tuple[float, int, Hit, Iterator[str]]] = []

        def checked_hits(path: str) -> list[tuple[float, Hit]]:
            if path in offered_missing or (only and path not in only) or path not in index:
                return []
            record = index.record(path)
            with naming_damage(annotations, path):
                hits = list(hits_in(record, file := videos.find(record), index.store, query, filters))
            if not (hits and (fault := videos.fault(record))):
                return hits
            if fault == Fault.MISSING:  # it is offered under only one of the names that it has had
                offered_missing.update(videos.paths_with(file.stamp.digest))
                return [(cosine, replace(hit, missing=True)) for cosine, hit in hits]
            if fault != Fault.RENAMED:
                log.warning("left out %s", fault.explained(path))
            return []

        def read_one_of(copies: Iterator[str]) -> None:
            """Copies score alike, so the next is not read until the best hit of this one has been given."""
            hits = next(filter(None, map(checked_hits, copies)), [])
            for place, (cosine, hit) in enumerate(hits):
                heapq.heappush(waiting, (-cosine, next(order), hit, iter(()) if place else copies))

        for bound, copies in _by_upper_bound(index, keys, query):
            while waiting and -waiting[0][0] >= bound:
                _, _, hit, unread = heapq.heappop(waiting)
                yield hit
                read_one_of(unread)
            read_one_of(iter(copies))


def _by_upper_bound(index: RecordIndex, keys: set[bytes] | None, query: Query) -> Iterator[tuple[float, list[str]]]:
    """Each set of clips that score alike, with a cosine that none of their moments exceeds. The last set is empty."""
    bounds: dict[str, float] = {}
    damaged: list[str] = []
    totals: list[float] = []  # two videos can share their best frame, but only copies also share the sum of all
    for batch in index.store.moments(Encoder.name, Encoder.dimensions, keys):
        damaged += batch.damaged
        if batch.keys:
            cosines = query.of_pictures(batch)
            bounds.update(zip(batch.keys, np.maximum.reduceat(cosines, batch.starts).tolist(), strict=True))
            totals += np.add.reduceat(cosines, batch.starts).tolist()
    report_unsearchable(index, Encoder.name, damaged)
    for batch in index.store.moments(VideoEncoder.name, VideoEncoder.dimensions, keys):
        gains = np.maximum.reduceat(query.of_motions(batch.vectors), batch.starts).tolist() if batch.keys else []
        for path, gain in zip(batch.keys, gains, strict=True):
            if gain > 0 and path in bounds:
                bounds[path] += gain
    paths, values = list(bounds), list(bounds.values())
    for (bound, _), places in groupby(
        np.lexsort((np.array(totals), -np.array(values))), lambda at: (values[at], totals[at])
    ):
        yield bound + _ROUNDING_MARGIN, [paths[place] for place in places]
    yield -np.inf, []
