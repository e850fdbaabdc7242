"""Finds the black bars that stay around a video's content."""

from collections.abc import Iterable

import numpy as np

from vidtext.core.evidence import WHOLE, Box

PROBE_SIDE_PIXELS = 180
_BLACK_LEVEL = 20  # compression leaves bars a little above 0
_THINNEST_BAR = 0.02  # of the side; anything thinner is not worth a second look at the video
_EDGE_LINES = 3  # scaling and compression blur an edge over these
_STRAIGHT_SHARE = 0.7  # of a line that must be lit for it to be the content's edge
_LOGO_SHARE = 0.05  # of a bar that a logo or subtitles may light


def _may_have_bars(image: np.ndarray) -> bool:
    """One frame can rule constant bars out."""
    rows, columns = (max(1, round(side * _THINNEST_BAR)) for side in image.shape[:2])
    edges = (image[:rows], image[-rows:], image[:, :columns], image[:, -columns:])
    return any(edge.max() <= _BLACK_LEVEL for edge in edges)


def bars_are_lit(image: np.ndarray, content: Box) -> bool:
    """Whether a picture has spread into the bars. A subtitle or a logo there is too small to count."""
    across = image.swapaxes(0, 1)
    sides = (image, image[::-1], across, across[::-1])
    shares = (content.top, 1 - content.bottom, content.left, 1 - content.right)
    bars = (side[: int(0.7 * share * len(side)), ::4] for side, share in zip(sides, shares, strict=True))
    return any(bar.size and np.count_nonzero(bar > _BLACK_LEVEL) > 0.2 * bar.size for bar in bars)


def content_box(images: Iterable[np.ndarray]) -> Box:
    """What is left without the bars that all these frames share. It takes no more frames than it needs."""
    lit = np.zeros((), bool)
    for image in images:
        if not _may_have_bars(image) or lit.shape not in ((), image.shape[:2]):
            return WHOLE
        lit = lit | (image.max(axis=2) > _BLACK_LEVEL)
    if not lit.any():
        return WHOLE
    top, bottom = _content_span(lit[:, _lit_lines(lit.T)])
    left, right = _content_span(lit[_lit_lines(lit)].T)
    return Box(left, top, right, bottom)


def _lit_lines(lit: np.ndarray) -> slice:
    lines = np.flatnonzero(lit.any(axis=1))
    return slice(int(lines[0]), int(lines[-1]) + 1)


def _content_span(lit: np.ndarray) -> tuple[float, float]:
    """A bar ends in a straight edge. The darkness around a lamp or a face does not."""
    shares, total = lit.mean(axis=1), len(lit)
    start, stop = _bar_lines(shares), total - _bar_lines(shares[::-1])
    # Dark content may hide the edge of one bar of a centred pair.
    lines = _lit_lines(lit)
    if (start or stop < total) and abs(lines.start - (total - lines.stop)) <= _THINNEST_BAR * total:
        start, stop = max(start, lines.start), min(stop, lines.stop)
    return (start / total, stop / total) if stop - start >= 0.15 * total else (0, 1)


def _bar_lines(lit_shares: np.ndarray) -> int:
    """The thickness of the bar at the start, or 0."""
    edge = int(np.argmax(lit_shares >= _STRAIGHT_SHARE))
    bar = lit_shares[: max(0, edge - _EDGE_LINES)]
    if edge < _THINNEST_BAR * len(lit_shares) or not bar.size or bar[-1] > 0 or bar.mean() > _LOGO_SHARE:
        return 0
    return edge
