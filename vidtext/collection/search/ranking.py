"""Ranks the spans of one annotation file. All vectors stream past once; only the best clips are then looked at."""

import heapq
import logging
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import compress, count, islice
from pathlib import Path

import numpy as np

from vidtext.collection.filters import Filters
from vidtext.collection.search.hit import Hit
from vidtext.collection.search.scoring import SHORT_CLIP_SECONDS, Query, as_score
from vidtext.collection.search.spans import Span, scene_numbers, spans_of
from vidtext.collection.store.clip_files import ClipFile, ClipFiles, Fault
from vidtext.collection.store.coverage import check_coverage, report_damage
from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.collection.store.records import Record
from vidtext.collection.store.renames import Renames
from vidtext.collection.store.statements import intact, span_of, stored_scenes
from vidtext.collection.store.vectors import Moments
from vidtext.models.siglip import Encoder
from vidtext.models.xclip import VideoEncoder

log = logging.getLogger(__name__)

# In a large file, thousands of copies may share a bound. Only so many are read past a waiting hit.
LOOKAHEAD_CLIPS, LOOKAHEAD_A_HIT = 100, 2
LOOKED_UP_CLIPS = 20_000  # past these, it is quicker to go through all the clips' words at once
_WORDS = ("sentence", "subject", "verb", "object", "confidence")


def ranked_hits(
    annotations: Path, query: Query, filters: Filters, only: Collection[str] = ()
) -> Generator[Hit, None, None]:
    """Best first, of all the clips or `only` of some."""
    with ExitStack() as stack:
        index = stack.enter_context(LineIndex(annotations))
        if not store_path(annotations).exists():
            check_coverage(index, Encoder.name)
        store = stack.enter_context(MomentStore(annotations))
        bounds = _bounds(index, store, query)
        bounds = {path: bound for path, bound in bounds.items() if path in only} if only else bounds
        videos, renames, order = ClipFiles(index), Renames(index, bounds), count()
        waiting: list[tuple[float, int, Hit, Record]] = []
        lookahead = LOOKAHEAD_CLIPS

        def current(entries: list[tuple[float, int, Hit, Record]]) -> Iterator[Hit]:
            return (hit for *_, hit, record in entries if not renames.is_old_name(record))

        for path, bound in _candidates(bounds, index, store, filters):
            while waiting and (-waiting[0][0] >= bound or lookahead <= 0):
                lookahead = max(0, lookahead) + LOOKAHEAD_A_HIT
                yield from current([heapq.heappop(waiting)])
            if (record := index.find(path)) is None:  # its line was deleted, or is not written yet
                continue
            lookahead -= bool(waiting) and index.is_large
            with intact(annotations, path):
                file = videos.find(record)
                hits = list(_hits_in(record, file, store, query, filters))
                if (fault := file.fault() if hits else None) in (Fault.CHANGED, Fault.DAMAGED):
                    log.warning("left out %s", fault.explained(path))
                    continue
                renames.is_missing(record)
                for cosine, hit in hits:
                    hit = replace(hit, missing=bool(fault))
                    heapq.heappush(waiting, (-cosine, next(order), hit, record))
        yield from current(sorted(waiting))


def _bounds(index: LineIndex, store: MomentStore, query: Query) -> dict[str, float]:
    """For each clip, a cosine that none of its moments exceeds."""
    bounds: dict[str, float] = {}
    damaged: list[str] = []
    for batch in store.moments(Encoder.name, Encoder.dimensions):
        damaged += batch.damaged
        bounds.update(_best_of_each(batch, query.of_pictures(batch) + 1e-6) if batch.keys else ())
    for batch in store.moments(VideoEncoder.name, VideoEncoder.dimensions):
        for path, gain in _best_of_each(batch, query.of_motions(batch.vectors)):
            if gain > 0 and path in bounds:
                bounds[path] += gain
    check_coverage(index, Encoder.name, bounds)
    if damaged:
        report_damage(index, damaged, is_all=not bounds)
    return bounds


def _candidates(
    bounds: dict[str, float], index: LineIndex, store: MomentStore, filters: Filters
) -> Iterator[tuple[str, float]]:
    """Highest first. A small file is judged by its records alone, which the user may have edited."""
    paths, values = list(bounds), np.fromiter(bounds.values(), float, len(bounds))
    ranked = ((paths[place], values[place]) for place in np.argsort(-values, kind="stable"))
    if not (index.is_large and filters.can_refuse):
        yield from ranked
        return
    for path, bound in islice(ranked, LOOKED_UP_CLIPS):
        if not (text := store.statements(path)) or filters.may_accept(text.encode()):
            yield path, bound
    refused = {path for path, text in store.all_statements() if not filters.may_accept(text)}
    yield from ((path, bound) for path, bound in ranked if path not in refused)


def _best_of_each(batch: Moments, scores: np.ndarray) -> Iterator[tuple[str, float]]:
    return zip(batch.keys, np.maximum.reduceat(scores, batch.starts).tolist() if batch.keys else (), strict=True)


def _overlap(span: Span, statement: Record) -> float:
    return min(span.end_seconds, statement["end_seconds"]) - max(span.start_seconds, statement["start_seconds"])


def _hits_in(
    record: Record, file: ClipFile, store: MomentStore, query: Query, filters: Filters
) -> Iterator[tuple[float, Hit]]:
    path, whole = record["path"], record | span_of(record)
    stored, events = stored_scenes(store.statements(path)), record.get("timeline")
    scenes = stored if len(stored) > 1 else events or [whole]
    statements, is_short = events or scenes, whole["end_seconds"] - whole["start_seconds"] <= SHORT_CLIP_SECONDS
    passes = np.array([filters.accept(one) for one in statements])
    if not passes.any() and is_short and not events:  # a short clip's own sentence is of all its scenes
        passes[:] = filters.accept(whole)
    if not (passes.any() and (pictures := store.embeddings(path))):
        return
    order = np.argsort(pictures[1], kind="stable")
    seconds, vectors = pictures[1][order], pictures[2][order]
    cosines = query.of_pictures(Moments([path], np.array([len(seconds)]), seconds, vectors, []))
    if (motions := store.embeddings(path, motion=True)) and motions[2].shape[1] == VideoEncoder.dimensions:
        by_scene = np.zeros(len(scenes))
        by_scene[scene_numbers(motions[1], scenes)] = query.of_motions(motions[2])
        cosines += by_scene[scene_numbers(seconds, scenes)]
    said = scene_numbers(seconds, statements)
    groups = np.where(passes[said], said if events else 0, -1)
    for place, span in enumerate(spans_of(seconds, cosines, scenes, groups, query.weights)):
        score, statement = as_score(span.cosine), max(compress(statements, passes), key=partial(_overlap, span))
        if place and is_short and not events and score < 0.5:  # it would crowd out other clips
            return
        is_all = is_short and (span.start_seconds, span.end_seconds) == (whole["start_seconds"], whole["end_seconds"])
        statement = (
            whole if not events and (is_all or not filters.accept(statement)) and filters.accept(whole) else statement
        )
        yield (
            span.cosine,
            Hit(
                path=path,
                file=str(file.path),
                missing=False,
                track=file.track,
                _stamp=file.stamp,
                score=round(score, 4),
                good_match=score >= 0.5,
                seconds=round(float(seconds[span.best]), 3),
                start_seconds=span.start_seconds,
                end_seconds=span.end_seconds,
                described=is_short or len(stored) == 1 or statement is not whole,
                nobody=bool(statement.get("nobody")),
                **{name: statement.get(name) for name in _WORDS},
            ),
        )
