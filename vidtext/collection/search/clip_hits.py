"""The hits within one clip, each with the words that were said of its span."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from vidtext.collection.filters import Filters
from vidtext.collection.search.hit import Hit
from vidtext.collection.search.scoring import SHORT_CLIP_SECONDS, Query, as_score
from vidtext.collection.search.spans import scene_numbers, spans_of
from vidtext.collection.store.clip_files import ClipFile
from vidtext.collection.store.moments import MomentStore
from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import shared_seconds, span_of, stored_scenes
from vidtext.collection.store.vectors import Moments
from vidtext.models.xclip import VideoEncoder


def hits_in(
    record: Record, file: ClipFile, store: MomentStore, query: Query, filters: Filters
) -> Iterator[tuple[float, Hit]]:
    """Best first, each with its cosine."""
    path, whole = record["path"], record | span_of(record)
    stored, events = stored_scenes(store.statements(path)), record.get("timeline")
    scenes = stored if len(stored) > 1 else events or [whole]
    statements, is_short = events or scenes, whole["end_seconds"] - whole["start_seconds"] <= SHORT_CLIP_SECONDS
    passes, whole_passes = np.array([filters.accept(one) for one in statements]), not events and filters.accept(whole)
    if not passes.any() and is_short:  # a short clip's own sentence is about all its scenes
        passes[:] = whole_passes
    if not (passes.any() and (scored := _scored_moments(path, scenes, store, query))):
        return
    seconds, cosines = scored
    numbers = scene_numbers(seconds, statements)
    groups = np.where(passes[numbers], numbers if events else 0, -1)
    for place, span in enumerate(spans_of(seconds, cosines, scenes, groups, query.weights)):
        score = as_score(span.cosine)
        statement = max(compress(statements, passes), key=partial(shared_seconds, span._asdict()))
        if place and is_short and not events and score < 0.5:  # it would crowd out other clips
            return
        is_all = is_short and (span.start_seconds, span.end_seconds) == (whole["start_seconds"], whole["end_seconds"])
        if whole_passes and (is_all or not filters.accept(statement)):
            statement = whole
        hit = Hit(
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
            people=statement.get("people"),
            tags=statement.get("tags") or {},
            **{name: statement.get(name) for name in ("sentence", "subject", "verb", "object", "confidence")},
        )
        yield span.cosine, hit


def _scored_moments(
    path: str, scenes: Sequence[Record], store: MomentStore, query: Query
) -> tuple[np.ndarray, np.ndarray] | None:
    """The times of the clip's frames, in order, and their cosines."""
    if not (pictures := store.embeddings(path)):
        return None
    order = np.argsort(pictures.seconds, kind="stable")
    seconds, vectors = pictures.seconds[order], pictures.vectors[order]
    cosines = query.of_pictures(Moments([path], np.array([len(seconds)]), seconds, vectors, []))
    if (motions := store.embeddings(path, motion=True)) and motions.vectors.shape[1] == VideoEncoder.dimensions:
        by_scene = np.zeros(len(scenes))
        by_scene[scene_numbers(motions.seconds, scenes)] = query.of_motions(motions.vectors)
        cosines += by_scene[scene_numbers(seconds, scenes)]
    return seconds, cosines
