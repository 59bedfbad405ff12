"""Tiles of a long picture."""

import math

from edge.media.frame import Box
from edge.models.description import Size

_LONG_RATIO = 2.5
_THINNEST_TILED = 32
_TILE_STEP = 2 / 3


def tiles(whole: Box, size: Size) -> list[Box]:
    """Overlapping parts of a very tall or wide picture, in the shape of `size`."""
    left, top, right, bottom = whole
    short, long = sorted((right - left, bottom - top))
    if long <= _LONG_RATIO * short or short < _THINNEST_TILED:
        return []
    # A shorter tile would be enlarged into a blurred close-up, which doubles the false alarms.
    length = max(short * max(size) / min(size), max(size))
    if length >= long:
        return []
    steps = math.ceil((long - length) / (_TILE_STEP * length))
    starts = [step * (long - length) / steps for step in range(steps + 1)]
    if right - left > bottom - top:
        return [(left + at, top, min(left + at + length, right), bottom) for at in starts]
    return [(left, top + at, right, min(top + at + length, bottom)) for at in starts]
