"""Colour moments and the hue descriptor."""

import cv2
import numpy as np

from edge.covert.features.grid import Pixels, Vector, shares

_MOMENT_GRID = 5
_MOMENT_CELL = 22
_HUE_BINS = 36


def colour_moments(rgb: Pixels) -> Vector:
    """225: the mean, deviation and skew of L, a and b in each of 5 x 5 cells.

    As in Stricker and Orengo, the last two are the roots of the central moments.
    """
    grid, cell = _MOMENT_GRID, _MOMENT_CELL
    small = cv2.resize(rgb, (grid * cell,) * 2, interpolation=cv2.INTER_LINEAR_EXACT)
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab).reshape(grid, cell, grid, cell, 3)
    values = lab.transpose(0, 2, 4, 1, 3).reshape(-1, cell * cell).astype(np.float32)
    mean = values.mean(axis=1)
    values -= mean[:, None]
    squares = values * values
    moments = [mean, np.sqrt(squares.mean(axis=1)), np.cbrt((squares * values).mean(axis=1))]
    return np.stack(moments, axis=1).ravel()


def hue_histogram(rgb: Pixels) -> Vector:
    """36: hues in bins of ten degrees, each pixel counting by its saturation."""
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    counts = cv2.calcHist([hsv], [0, 1], None, [_HUE_BINS, 256], [0, 180, 0, 256])
    return shares((counts * np.arange(256, dtype=np.float32)).sum(axis=1))
