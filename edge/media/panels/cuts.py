"""Straight lines right across a rectangle: a bar's edge, a gutter, or a seam between two photos."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.media.panels.edges import Lines, row_sums
from edge.media.panels.rects import Pixels, Rect, transposed, within

LIKELY = 0.72
CERTAIN = 0.9
_MOST_LINES = 3
_PLAIN_DEVIATION = 4
_CORRELATION_WEIGHT = 0.4
_MARGIN_NOISE = 14
_MARGIN_EDGE = 0.33
_INNER_MARGIN = 0.3


class Cut(NamedTuple):
    strength: float
    """About the share of its length that lies on an edge."""
    axis: int
    at: int


def strongest_line(lines: Lines, rect: Rect) -> tuple[float, int]:
    """Its strength, and its row. `rect` is transposed if the lines are."""
    edge, changing = (
        row_sums(within(mask, rect)) / (rect[2] - rect[0]) for mask in (lines.edge, lines.changing)
    )
    # Where a photo has the colour of its bar there is no edge, but nothing crosses the line either.
    clean = edge / (0.7 * changing + 0.3)
    clean[:3] = clean[-2:] = 0
    best = (0.0, 0)
    for _ in range(_MOST_LINES):
        at = int(clean.argmax())
        if clean[at] < LIKELY - 0.1 or best[0] >= 1:
            break
        rows = within(lines.grey, rect)[at - 3 : at + 3]
        if any(cv2.meanStdDev(row)[1][0, 0] < _PLAIN_DEVIATION for row in rows):
            strength = clean[at] + 0.05
        else:
            strength = edge[at] - _CORRELATION_WEIGHT * _correlation(rows[1::3])
        best, clean[at] = max(best, (float(strength), rect[1] + at)), 0
    return best


def _correlation(rows: Pixels) -> float:
    """Detail goes on across a shelf or a door frame, and not from one photo into the next."""
    one, other = np.subtract(rows[:, 3:], rows[:, :-3], dtype=np.float32)
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) + 1))


def best_cut(both: tuple[Lines, Lines], rect: Rect) -> Cut | None:
    parts = list(enumerate(zip(both, (transposed(rect), rect), strict=True)))
    found = ((axis, *strongest_line(*part)) for axis, part in parts)
    cut = max(Cut(strength, axis, at) for axis, strength, at in found)
    if cut.strength >= LIKELY:
        return cut
    return max((one for axis, part in parts for one in _margins(axis, *part)), default=None)


def _margins(axis: int, lines: Lines, rect: Rect) -> list[Cut]:
    """Where rows of one colour end abruptly. Noise can hide the edge itself."""
    grey, cuts = within(lines.grey, rect)[2:-2, 3:-3], []
    for order, is_outermost in ((1, rect[1] == 0), (-1, rect[3] == len(lines.grey))):
        first = grey[::order][:3]
        if np.ptp(first) > 2 * _MARGIN_NOISE:
            continue
        level = int(first.mean())
        plain = cv2.inRange(grey, level - _MARGIN_NOISE, level + _MARGIN_NOISE)
        other = 1 - row_sums(plain)[::order] / (255 * grey.shape[1])
        depth = int((other > 0.04).argmax())
        if depth >= 3 and (share := float(other[depth : depth + 3].max())) > _MARGIN_EDGE:
            # Within a side that is an edge itself, the margin may be the photo's own backdrop.
            strength = CERTAIN if is_outermost else share + _INNER_MARGIN
            cuts.append(
                Cut(strength, axis, rect[1] + depth + 2 if order > 0 else rect[3] - depth - 2)
            )
    return cuts
