"""Finds clips that are copies of one another: the same bytes, or re-encoded, resized or trimmed.

Each frame's hash goes into a few buckets. A clip is compared only with a few of those it shares a bucket with, so the
work grows with the number of clips, not with its square.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vidtext.core.fingerprint import SIDE, Fingerprint

HASHES_PER_CLIP, HASHES_PER_SECOND = 16, 0.25  # a long video gets the larger number
BANDS, BAND_BITS = 3, 21
MAX_HASH_DISTANCE = 10  # bits of 63
BUCKET_NEIGHBOURS, MAX_COMPARED = 3, 8
MAX_DIFFERENCE = 0.16  # between two frames, in the standard deviations of their grey levels
MIN_CONTRAST = 8  # of 255: a flatter frame tells nothing of which video it is from
MIN_SHARED = 0.85  # of the shorter clip's frames
MAX_OWN_SECONDS = 0.4  # a longer stretch that the other clip lacks is footage of its own, such as another ending
MIN_MOVEMENT_AGREEMENT = 0.8  # two takes from one camera look alike, but do not move alike
STILL_LEVELS = 10  # of 255: if no pixel changes by more, there is no movement to compare
MAX_SPOT_LEVELS, SPOT_SLACK = 16, 10  # see `_look_alike`
PROBES, SHIFTS = 24, 6  # this many frames vote on the shift in time, and this many of the shifts are tried
ALIKE_LENGTH_SECONDS = 0.3

_COSINES = np.cos(np.pi * np.outer(np.arange(8), np.arange(SIDE) + 0.5) / SIDE)
_DCT = np.kron(_COSINES, _COSINES)[1:].T.astype(np.float32)


class Clip(NamedTuple):
    path: str
    seconds: float
    pixels: int
    size_bytes: int
    digest: str | None
    is_kept: bool = False  # by a reviewer, so it is never dropped
    is_link: bool = False


def find_copies(clips: Sequence[Clip], fingerprint_of: Callable[[str], Fingerprint | None]) -> dict[str, str]:
    """Each clip to drop, with the one that is kept in its place: the longest, and then the largest."""
    clips = sorted(clips, key=lambda clip: (-clip.seconds, -clip.pixels, -clip.size_bytes, clip.path))
    firsts: dict[str, int] = {}
    originals = [firsts.setdefault(clip.digest, place) if clip.digest else place for place, clip in enumerate(clips)]
    load = lru_cache(64)(lambda place: fingerprint_of(clips[place].path))
    distinct = [place for place, original in enumerate(originals) if place == original]
    likely = _likely_originals([_hashes(load(place)) for place in distinct], np.array(distinct, np.int32))
    for place, others in likely:
        whole = (
            other
            for other in dict.fromkeys(originals[other] for other in others)
            if is_within(load(place), load(other))
        )
        originals[place] = next(whole, place)
    groups: dict[int, list[Clip]] = {}
    for place, original in enumerate(originals):
        if original != place:
            groups.setdefault(originals[original], [clips[originals[original]]]).append(clips[place])
    dropped: dict[str, str] = {}
    for group in groups.values():
        whole_ones = (clip for clip in group if clip.seconds >= group[0].seconds - ALIKE_LENGTH_SECONDS)
        best = max(whole_ones, key=lambda clip: (clip.is_kept, clip.pixels, clip.size_bytes, not clip.is_link))
        dropped |= {clip.path: best.path for clip in group if clip is not best and not clip.is_kept}
    return dropped


def is_within(part: Fingerprint | None, whole: Fingerprint | None) -> bool:
    """Whether, at some shift in time, `part` looks and moves as `whole` does, but for stray frames."""
    if part is None or whole is None or not (usable := np.flatnonzero(_has_contrast(part))).size:
        return False
    ours, theirs, contrast = _standardised(part), _standardised(whole), float(part.pictures[usable].std(axis=1).mean())
    probes = usable[np.linspace(0, len(usable) - 1, min(PROBES, len(usable))).astype(int)]
    nearest = (ours[probes] @ theirs.T).argmax(axis=1)
    shifts, votes = np.unique((whole.seconds[nearest] - part.seconds[probes]).round(1), return_counts=True)
    for shift in dict.fromkeys([0.0, *shifts[np.argsort(-votes, kind="stable")[:SHIFTS]].tolist()]):
        times = part.seconds + shift
        after = whole.seconds.searchsorted(times).clip(0, len(theirs) - 1)
        before = (after - 1).clip(0)
        # A trimmed copy is sampled between the other's frames, so each is compared with the nearest blend of two.
        first, step = theirs[before], theirs[after] - theirs[before]
        share = (((ours - first) * step).sum(axis=1) / (np.square(step).sum(axis=1) + 1e-6)).clip(0, 1)
        blends = first + share[:, None] * step
        is_inside = (times >= whole.seconds[0] - 0.5) & (times <= whole.seconds[-1] + 0.5)
        # A flat frame counts against a copy only where the other clip shows something else. A black lead-in does not.
        is_shared = (before == after) | (times > whole.seconds[-1])
        is_shared |= _in_range(part.pictures, whole.pictures[before], whole.pictures[after])
        is_shared[usable] = (is_inside & _look_alike(ours, blends, step, contrast))[usable]
        if is_shared[usable].mean() < MIN_SHARED or _longest_stretch(~is_shared, times) > MAX_OWN_SECONDS:
            continue
        if _move_alike(ours[usable], blends[usable], contrast):
            return True
    return False


def _in_range(ours: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each frame, whether every spot's grey level is about between those of two others."""
    beyond = ours.astype(np.int16) - ours.clip(np.minimum(first, second), np.maximum(first, second))
    return np.abs(beyond).max(axis=1) <= MAX_SPOT_LEVELS


def _longest_stretch(is_chosen: np.ndarray, seconds: np.ndarray) -> float:
    """In seconds. A frame lasts until the next, and the last as long as the one before it."""
    ends = np.append(seconds, 2 * seconds[-1] - seconds[-2:][0])
    edges = ends[np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))]
    return float((edges[1::2] - edges[::2]).max(initial=0))


def _look_alike(ours: np.ndarray, theirs: np.ndarray, step: np.ndarray, contrast: float) -> np.ndarray:
    """For each frame, whether it is near on average and at its worst pixel, where another actor would show.

    Both limits rise with the change from one frame to the next, which is `step`.
    """
    differences, slack = np.abs(ours - theirs), step.std(axis=1)
    is_near = np.sqrt(np.square(differences).mean(axis=1)) <= MAX_DIFFERENCE + slack / 2
    return is_near & (
        (differences - np.abs(step) / 2).max(axis=1)
        <= MAX_SPOT_LEVELS / contrast + SPOT_SLACK * np.median(np.abs(step), axis=1)
    )


def _move_alike(ours: np.ndarray, theirs: np.ndarray, contrast: float) -> bool:
    ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    if contrast * max(np.abs(ours).max(), np.abs(theirs).max()) < STILL_LEVELS:
        return True
    return bool((ours * theirs).sum() >= MIN_MOVEMENT_AGREEMENT * np.linalg.norm(ours) * np.linalg.norm(theirs))


def _has_contrast(fingerprint: Fingerprint) -> np.ndarray:
    return fingerprint.pictures.std(axis=1) >= MIN_CONTRAST


def _standardised(fingerprint: Fingerprint) -> np.ndarray:
    centred = fingerprint.pictures - fingerprint.pictures.mean(axis=1, keepdims=True, dtype=np.float32)
    return centred / (centred.std(axis=1, keepdims=True) + 1)


def _hashes(fingerprint: Fingerprint | None) -> np.ndarray:
    """Perceptual hashes of frames spread through it: the signs of their 63 lowest frequencies."""
    if fingerprint is None or not len(pictures := fingerprint.pictures[_has_contrast(fingerprint)]):
        return np.zeros(0, np.uint64)
    count = max(HASHES_PER_CLIP, round(HASHES_PER_SECOND * float(np.ptp(fingerprint.seconds))))
    signs = pictures[np.linspace(0, len(pictures) - 1, count).astype(int)] @ _DCT > 0
    return np.unique(np.packbits(signs, axis=1, bitorder="little").view("<u8"))


def _likely_originals(hashes: Sequence[np.ndarray], places: np.ndarray) -> list[tuple[int, list[int]]]:
    """Each clip that has frames like those of earlier clips, with the few earlier clips that have the most."""
    owners, values = np.repeat(places, [len(one) for one in hashes]), np.concatenate([np.zeros(0, np.uint64), *hashes])
    pairs = [np.zeros(0, np.int64)]
    for band in range(BANDS):
        keys = (values >> np.uint64(band * BAND_BITS)).astype(np.uint32) & ((1 << BAND_BITS) - 1)
        order = np.argsort(keys, kind="stable")
        keys, ranked, signs = keys[order], owners[order], values[order]
        here = np.arange(len(keys))
        for there in (keys.searchsorted(keys), *((here - back).clip(0) for back in range(1, BUCKET_NEIGHBOURS + 1))):
            near = (keys == keys[there]) & (ranked[there] < ranked)
            near &= np.bitwise_count(signs ^ signs[there]) <= MAX_HASH_DISTANCE
            pairs.append(ranked[near].astype(np.int64) << 32 | ranked[there[near]])
    distinct, counts = np.unique(np.concatenate(pairs), return_counts=True)
    later, earlier = np.divmod(distinct[np.lexsort((-counts, distinct >> 32))], 1 << 32)
    found, starts = np.unique(later, return_index=True)
    groups = np.split(earlier, starts[1:]) if len(found) else []
    return [(place, group[:MAX_COMPARED].tolist()) for place, group in zip(found.tolist(), groups, strict=True)]
