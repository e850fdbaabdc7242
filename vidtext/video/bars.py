"""Finds the black bars that stay around a video's content."""

from collections.abc import Iterable

import numpy as np

from vidtext.evidence import Box

WHOLE = Box(0, 0, 1, 1)
PROBE_SIDE_PIXELS = 180
_BLACK_LEVEL = 20  # compression leaves bars a little above 0
_THINNEST_BAR = 0.02  # of the side; anything thinner is not worth a second look at the video
_EDGE_LINES = 4


def _may_have_bars(image: np.ndarray) -> bool:
    """One frame can rule constant bars out."""
    rows, columns = (max(1, round(side * _THINNEST_BAR)) for side in image.shape[:2])
    pairs = (image[:rows], image[-rows:]), (image[:, :columns], image[:, -columns:])
    return any(max(one.max(), other.max()) <= _BLACK_LEVEL for one, other in pairs)


def bars_are_lit(image: np.ndarray, content: Box) -> bool:
    """Whether a picture has spread into the bars. A subtitle or a logo there is too small to count."""
    height, width = image.shape[:2]
    top, left = int(content.top * height * 0.7), int(content.left * width * 0.7)
    bars = (image[:top, ::4], image[::4, :left])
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
    """Bars come in pairs, and end in a straight edge. The darkness around a lamp or a face does not."""
    lines, total = _lit_lines(lit), len(lit)
    content = lit[lines].mean(axis=1)
    thin, thick = sorted((lines.start, total - lines.stop))
    edges = content[:_EDGE_LINES].max(), content[-_EDGE_LINES:].max()
    centred = thick - thin <= 0.02 * total
    straight = min(edges) >= 0.7 or (centred and max(edges) >= 0.7)
    if thin < _THINNEST_BAR * total or thick > 3 * thin or len(content) < 0.2 * total or not straight:
        return 0, 1
    return (lines.start + 1) / total, (lines.stop - 1) / total  # the edge lines are part bar
