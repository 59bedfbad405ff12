"""Rectangles in whole pixels."""

from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]
Rect = tuple[int, int, int, int]
"""Left, top, right and bottom."""


def area(rect: Rect) -> int:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def breadth(rect: Rect) -> int:
    return min(rect[2] - rect[0], rect[3] - rect[1])


def elongation(rect: Rect) -> float:
    return area(rect) / breadth(rect) ** 2


def share_inside(rect: Rect, other: Rect) -> float:
    """How much of `rect` lies in `other`."""
    width = min(rect[2], other[2]) - max(rect[0], other[0])
    height = min(rect[3], other[3]) - max(rect[1], other[1])
    return max(width, 0) * max(height, 0) / area(rect)


def grown(rect: Rect, by: int) -> Rect:
    return max(rect[0] - by, 0), max(rect[1] - by, 0), rect[2] + by, rect[3] + by


def moved(rect: Rect, side: int, to: int) -> Rect:
    left, top, right, bottom = (to if one == side else at for one, at in enumerate(rect))
    return left, top, right, bottom


def transposed(rect: Rect) -> Rect:
    return rect[1], rect[0], rect[3], rect[2]


def within(pixels: Pixels, rect: Rect) -> Pixels:
    return pixels[rect[1] : rect[3], rect[0] : rect[2]]
