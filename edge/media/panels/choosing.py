"""Which candidates are photos, and not text, icons, windows or parts of a photo."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.media.panels.candidates import candidates
from edge.media.panels.edges import NOISE, Edges
from edge.media.panels.rects import Rect, area, breadth, elongation, grown, share_inside, within

_MOST_ELONGATED = 4
# Shares of a side that lie on an edge.
_FAINT = 0.45
_CLEAR = 0.72
_SURE = 0.85
_NESTED = 0.95
# Shares of a rectangle that its content fills.
_SPARSE = 0.08
_HALF = 0.4
_FULL = 0.72
_LEAST_CONTRAST = 7
_DETAIL = 5
_SMALL_DETAIL = 0.2
_LARGE_DETAIL = 0.01
_SAME = 0.9
_BACKDROP_RATIO = 7
_PLAIN_RING = 0.8


class _Photo(NamedTuple):
    rect: Rect
    sides: list[float]
    fill: float

    @property
    def weakest(self) -> float:
        return min(self.sides)


def photos(edges: Edges, least: int) -> list[Rect]:
    """Largest first."""
    kept: list[_Photo] = []
    for rect in sorted(candidates(edges, least), key=area):
        if elongation(rect) > _MOST_ELONGATED or not (sides := edges.sides(rect)):
            continue
        shares = [(one, share_inside(one.rect, rect)) for one in kept]
        inside = [one for one, share in shares if share > _SAME]
        copies = [one for one in inside if area(one.rect) > _SAME * area(rect)]
        cells = [area(one.rect) for one in inside if one.weakest > _SURE]
        crossed = [one for one, share in shares if 0.2 < share <= _SAME]
        if (
            any(one.weakest > min(*sides, _CLEAR) - 0.1 for one in copies)
            or (len(cells) > 1 and sum(cells) > _HALF * area(rect))
            or any(one.weakest > max(min(sides), _CLEAR) for one in crossed)
            or not _stands_out(edges, rect, sides, least)
        ):
            continue
        # A card or a window around a photo is mostly page.
        needed = _FULL if any(one.weakest > _CLEAR for one in inside) else _SPARSE
        if (fill := _fill(edges, rect)) > needed:
            kept = [*(one for one in kept if one not in copies), _Photo(rect, sides, fill)]
    return [one.rect for one in kept[::-1] if not any(_is_part(one, other) for other in kept)]


def _stands_out(edges: Edges, rect: Rect, sides: list[float], least: int) -> bool:
    mean = sum(sides) / len(sides)
    if min(sides) > _CLEAR or (len(sides) > 1 and mean > _CLEAR):
        return True
    around = grown(rect, 4)
    grey = within(edges.grey, around)
    lines = (grey[:, 0], grey[0], grey[:, -1], grey[-1])
    ring = [line for line, at, end in zip(lines, around, edges.whole, strict=True) if at != end]
    levels = np.concatenate(ring or lines)
    if np.mean(np.abs(levels - np.median(levels)) <= NOISE + 1) < _PLAIN_RING:
        return False
    if mean > _FAINT:
        return True
    # A subject with no outline is a studio photo, unless it is small or has text or more beside it.
    sharp = edges.steps > 20
    beside = np.count_nonzero(sharp) - np.count_nonzero(within(sharp, around))
    is_on_a_page = bool(beside > sharp.size / 250) or area(rect) < sharp.size / 10
    return is_on_a_page and breadth(rect) > 2 * least


def _fill(edges: Edges, rect: Rect) -> float:
    """The share that is content, or 0 if that is a noisy or blurred bar, or an icon."""
    inner = grown(rect, -3)
    content = edges.content(inner)
    count = cv2.countNonZero(content)
    detail = int(np.count_nonzero(content & (within(edges.steps, inner) > _DETAIL)))
    contrast = cv2.meanStdDev(within(edges.grey, inner), mask=content)[1][0, 0]
    if breadth(rect) < breadth(edges.whole) / 5:
        is_photo = detail > _SMALL_DETAIL * count and count > _HALF * content.size
    else:
        is_photo = detail > _LARGE_DETAIL * count
    return count / content.size if is_photo and contrast > _LEAST_CONTRAST else 0


def _is_part(one: _Photo, other: _Photo) -> bool:
    """Whether it is a thing within the other photo, whose sides are plainer to see than its own."""
    if one.weakest > _NESTED or other.weakest <= max(one.weakest, _CLEAR):
        return False
    if share_inside(one.rect, other.rect) <= _SAME:
        return False
    ratio = area(other.rect) / area(one.rect)
    if one.weakest > _CLEAR and ratio < 2:  # The other is its mount.
        return False
    if other.fill > _FULL:
        # With fewer than three sides, the other may be wallpaper.
        return one.weakest < _FAINT or (other.weakest > _SURE and len(other.sides) > 2)
    # A subject on its backdrop has no outline.
    most = _BACKDROP_RATIO if len(other.sides) > 1 else _BACKDROP_RATIO / 2
    return ratio < most and sum(one.sides) < _CLEAR * len(one.sides)
