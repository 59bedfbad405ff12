"""What the features share: grey pictures, and histograms over a grid of cells."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Vector = NDArray[np.float32]


def to_grey(rgb: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)


@cache
def cell_numbers(shape: tuple[int, ...], grid: int) -> NDArray[np.intp]:
    """For each pixel, row by row, the one of `grid` x `grid` cells in which it lies."""
    rows, columns = (np.arange(side) * grid // side for side in shape)
    return np.asarray(rows[:, None] * grid + columns).ravel()


def cell_histograms(
    cells: NDArray[np.intp],
    grid: int,
    codes: NDArray[Any],
    bins: int,
    weights: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """(cells, bins): how many pixels of each cell have each code, or the sum of their weights."""
    return np.bincount(cells * bins + codes, weights, grid * grid * bins).reshape(-1, bins)


def shares(counts: NDArray[Any]) -> Vector:
    """Flat, and adding up to one. With nothing counted, all zero."""
    return np.asarray(counts.ravel() / (counts.sum() or 1), np.float32)
