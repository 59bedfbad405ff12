"""Tiles of a long picture."""

import math

import numpy as np
from PIL import Image

from edge.media.frame import Box
from edge.models.description import Size

_LONG_RATIO = 2.5
_THINNEST_TILED = 32
_TILE_STEP = 2 / 3
_GRID = 64
_BLANK = 4
_CAPTIONS = 0.08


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


def unexplained(image: Image.Image, tile: Box, panels: list[Box]) -> bool:
    """Whether the tile shows anything but a blank page, its panels and their captions."""
    pixels = np.asarray(image.resize((_GRID, _GRID), Image.Resampling.BOX, tile), np.int16)
    corners = np.reshape(panels, (-1, 2, 2))
    sides = corners[:, 1] - corners[:, 0]
    # A long panel is squashed as much as a long picture is.
    corners = corners[sides.max(axis=1) <= _LONG_RATIO * sides.min(axis=1)]
    cells = ((corners - tile[:2]) * _GRID / np.subtract(tile[2:], tile[:2])).clip(0, _GRID)
    outside = np.ones((_GRID, _GRID), bool)
    for (left, top), (right, bottom) in cells.tolist():
        if left < right and top < bottom:
            outside[
                max(int(top) - 1, 0) : int(bottom) + 2, max(int(left) - 1, 0) : int(right) + 2
            ] = False
    if outside.all():
        return bool(np.ptp(pixels, axis=(0, 1)).max() > _BLANK)
    # The Laplacian is 0 on a gradient, and small on a blurred bar.
    laplacian = np.diff(pixels, 2, axis=0)[:, 1:-1] + np.diff(pixels, 2, axis=1)[1:-1]
    marked = (np.abs(laplacian).max(axis=2) > _BLANK) & outside[1:-1, 1:-1]
    return bool(marked.mean() > _CAPTIONS)
