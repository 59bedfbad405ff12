"""The grey histogram and the spatiogram."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.covert.features.grid import Pixels, Vector, cell_histograms, cell_numbers, shares, to_grey

_BUCKETS = 8
_GRIDS = (3, 4, 5)
_SIDE = 120  # Every grid divides it.


def grey_histogram(rgb: Pixels) -> Vector:
    """256: the share of each grey level."""
    return shares(cv2.calcHist([to_grey(rgb)], [0], None, [256], [0, 256]))


def spatiogram(rgb: Pixels) -> Vector:
    """2,000: five numbers for each of 8 grey buckets, in 3 x 3, 4 x 4 and 5 x 5 cells.

    They are the bucket's share of the cell, and its pixels' mean x, mean y, deviation in x and
    deviation in y, with the cell's centre at 0 and its side as the unit. An empty bucket is 0.
    """
    grey = cv2.resize(to_grey(rgb), (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR_EXACT)
    buckets = grey.ravel() // (256 // _BUCKETS)
    parts = []
    for grid in _GRIDS:
        cells = cell_numbers(grey.shape, grid)
        count, *sums = (
            cell_histograms(cells, grid, buckets, _BUCKETS, weights)
            for weights in (None, *_places(grid))
        )
        means, squares = np.reshape(sums / np.maximum(count, 1), (2, 2, *count.shape))
        deviations = np.sqrt(np.maximum(squares - means**2, 0))
        parts.append(np.stack([count * grid**2 / grey.size, *means, *deviations], axis=2))
    return np.concatenate(parts, dtype=np.float32).ravel()


@cache
def _places(grid: int) -> tuple[NDArray[np.float64], ...]:
    """Each pixel's x and y within its cell, and their squares."""
    cell = _SIDE // grid
    y, x = (np.indices((_SIDE, _SIDE)).reshape(2, -1) % cell + 0.5) / cell - 0.5
    return x, y, x * x, y * y
