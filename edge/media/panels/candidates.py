"""Rectangles that may be photos: the frame, islands on a page and outlines, each cut to pieces."""

from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np

from edge.media.panels.cuts import CERTAIN, best_cut
from edge.media.panels.edges import NOISE, Edges, kernel
from edge.media.panels.outlines import outlines
from edge.media.panels.rects import Pixels, Rect, area, breadth, moved

_MOST_STARTS = 150
_MOST_PIECES = 800
_LEAST_CONTENT = 0.15


def candidates(edges: Edges, least: int) -> Iterator[Rect]:
    """None is narrower than `least`. Where a cut is in doubt, the whole comes with its pieces."""
    content = edges.content(edges.whole)
    detail = cv2.morphologyEx((edges.steps >= NOISE).view(np.uint8), cv2.MORPH_CLOSE, kernel(3, 3))
    waiting = deque([edges.whole])
    waiting += _islands(content, least) + _islands(detail, least)
    waiting += sorted(outlines(edges, least), key=area)[:_MOST_STARTS]
    sums = cv2.integral(content)
    seen: set[tuple[int, ...]] = set()
    while waiting and len(seen) < _MOST_PIECES:
        left, top, right, bottom = rect = waiting.popleft()
        amount = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        roughly = tuple(at // 3 for at in rect)
        if breadth(rect) < least or amount < _LEAST_CONTENT * least**2 or roughly in seen:
            continue
        seen.add(roughly)
        cut = best_cut(edges.lines, rect)
        if not cut or cut.strength < CERTAIN:
            yield rect
        if cut:
            waiting += (moved(rect, side, cut.at) for side in (cut.axis + 2, cut.axis))


def _islands(mask: Pixels, least: int) -> list[Rect]:
    """The bounds of its largest connected parts, and of the holes in them."""
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    bounds = map(cv2.boundingRect, contours)
    rects = [(x, y, x + w, y + h) for x, y, w, h in bounds if min(w, h) >= least]
    return sorted(rects, key=area, reverse=True)[:_MOST_STARTS]
