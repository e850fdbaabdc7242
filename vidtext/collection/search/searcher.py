"""Ranks the stored moments of annotated clips by how well a text describes them."""

import math
import os
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vidtext.collection.search.filters import Filters
from vidtext.collection.store.coverage import check_coverage, report_damage
from vidtext.collection.store.line_index import LineIndex
from vidtext.collection.store.moments import MomentStore, store_path
from vidtext.collection.store.records import Record, clips_folder, parse_record
from vidtext.collection.store.renames import Renames
from vidtext.collection.store.statements import intact
from vidtext.core.description import SCHEMA
from vidtext.core.errors import InputError
from vidtext.models.siglip import Encoder

# The encoder's logit that best tells a query whose subject is there from one whose subject is not, as
# benchmarks/quality/search.py measures it. It scores 0.5, and the spread only keeps other scores readable.
GOOD_MATCH_LOGIT = -7.0
LOGIT_SPREAD = 2.0
# A detailed query comes closer to pictures, right or wrong, than a bare noun does. So its cosines are lowered
# by this share of its distance from a text that says nothing. The order of its hits stays the same.
VAGUE_TEXT = "a photo."
DETAIL_DISCOUNT = 0.075
SHORT_CLIP_SECONDS = 30.0  # one sentence covers this much; hits in a longer video lie this far apart


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A clip, an event of its timeline, or one moment of a long video that has no timeline.

    `seconds` is the time of its best frame. The last kind is not `described`: its words are those of the
    video's main event, which may be elsewhere.
    """

    path: str  # as in the annotations
    file: str  # the same as an absolute path
    missing: bool = False  # the file is no longer there
    score: float
    good_match: bool
    seconds: float
    start_seconds: float
    end_seconds: float
    described: bool
    sentence: str | None
    subject: str | None
    verb: str | None
    object: str | None

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA} | asdict(self)


class _Moment(NamedTuple):
    path: str
    seconds: float
    logit: float


class Searcher:
    """Searches the output of `annotate`, as it is at each call. The text model loads once."""

    def __init__(self, annotations: str | os.PathLike[str]) -> None:
        self.annotations = Path(annotations)
        self._encoder = Encoder(threads=1)

    def search(
        self,
        query: str,
        *,
        subject: str | None = None,
        verb: str | None = None,
        object: str | None = None,
        feeling: str | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """The closest hits, best first, even if none is a `good_match`. Filters can stand for the query."""
        if limit < 1:
            raise InputError(f"limit is {limit}; it must be 1 or more")
        if not (text := query.strip() or " ".join(filter(None, [feeling, subject, verb, object])).strip()):
            raise InputError('the query is empty: say what to look for, such as "a dog in a pool"')
        if store_path(self.annotations).exists():  # or else there is an error to give at once
            self._encoder.start_loading("text")
        filters = Filters(subject=subject, verb=verb, object=object, feeling=feeling)
        with LineIndex(self.annotations) as index:
            check_coverage(index, self._encoder.name)
            paths, moments = self._ranked(text, index)
            return list(islice(_hits(moments, index, filters, Renames(index, paths)), min(limit, sys.maxsize)))

    def _ranked(self, text: str, index: LineIndex) -> tuple[list[str], Iterator[_Moment]]:
        """The clips that can be searched, and their moments, best first."""
        query, vague = self._encoder.embed_texts([text, VAGUE_TEXT])
        paths: list[str] = []
        damaged: list[str] = []
        columns = []
        with MomentStore(self.annotations) as store:
            for batch in store.moments(self._encoder.name):
                damaged += batch.damaged
                if batch.vectors.shape[1] != len(query):
                    damaged += batch.keys
                elif batch.keys:
                    paths += batch.keys
                    columns.append((batch.counts, batch.seconds, batch.vectors @ query))
        report_damage(index, damaged, is_all=not paths)
        counts, seconds, cosines = map(np.concatenate, zip(*columns, strict=True))
        owners = np.repeat(np.arange(len(paths)), counts)
        logits = self._encoder.logits(cosines - DETAIL_DISCOUNT * (1 - query @ vague))
        order = np.argsort(-logits, kind="stable")
        ranked = zip(*(column[order].tolist() for column in (owners, seconds, logits)), strict=True)
        # Times are rounded as the events' are.
        return paths, (_Moment(paths[owner], round(time, 3), logit) for owner, time, logit in ranked)


def _hits(moments: Iterator[_Moment], index: LineIndex, filters: Filters, renames: Renames) -> Iterator[Hit]:
    """The best moment of each clip, event or stretch that passes the filters."""
    records: dict[str, Record | None] = {}
    found: dict[str, list[Hit]] = defaultdict(list)
    for moment in moments:
        if moment.path not in records:
            records[moment.path] = _passing_record(moment.path, index, filters, renames)
        if record := records[moment.path]:
            with intact(index.annotations, moment.path):
                part = _new_part(moment.seconds, record, found[moment.path], filters)
            if part:
                folder = clips_folder(index.annotations, record)
                found[moment.path].append(_hit(moment, part, folder, missing=renames.is_missing(record)))
                yield found[moment.path][-1]


def _passing_record(path: str, index: LineIndex, filters: Filters, renames: Renames) -> Record | None:
    if path not in index.places:  # its line was deleted, or is not written yet
        return None
    with intact(index.annotations, path):
        if not filters.may_accept((line := index.line(path)).text):
            return None
        record = parse_record(index.annotations, line)
        passes = any(map(filters.accept, record.get("timeline") or [record]))
        return record if passes and not renames.is_old_name(record) else None


def _new_part(seconds: float, record: Record, found: list[Hit], filters: Filters) -> Record | None:
    """What is known of the video at this time, unless a better hit has covered it or a filter refuses it."""
    if events := record.get("timeline"):
        event = events[max(0, bisect_right(events, seconds, key=lambda event: event["start_seconds"]) - 1)]
        span = event["start_seconds"], event["end_seconds"]
        is_new = all((hit.start_seconds, hit.end_seconds) != span for hit in found)
        return event if is_new and filters.accept(event) else None
    if any(abs(hit.seconds - seconds) <= SHORT_CLIP_SECONDS for hit in found):
        return None
    if (duration_seconds := record["duration_seconds"] or 0.0) <= SHORT_CLIP_SECONDS:
        return record | {"start_seconds": 0.0, "end_seconds": duration_seconds}
    return record | {"start_seconds": seconds, "end_seconds": seconds, "described": False}


def _hit(moment: _Moment, part: Record, folder: Path, *, missing: bool) -> Hit:
    return Hit(
        path=moment.path,
        file=str(folder / moment.path),
        missing=missing,
        score=round(1 / (1 + math.exp((GOOD_MATCH_LOGIT - moment.logit) / LOGIT_SPREAD)), 4),
        good_match=moment.logit >= GOOD_MATCH_LOGIT,
        seconds=moment.seconds,
        start_seconds=part["start_seconds"],
        end_seconds=part["end_seconds"],
        described=part.get("described", True),
        **{name: part.get(name) for name in ("sentence", "subject", "verb", "object")},
    )
