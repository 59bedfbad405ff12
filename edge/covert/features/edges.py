"""The edge orientation histogram and PHOG, both on Canny's edges."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.covert.features.grid import Pixels, Vector, cell_histograms, cell_numbers, shares, to_grey

_CANNY_THRESHOLDS = (50, 150)
_DIRECTIONS = 4
# Of the structure tensor: 1 along a straight edge, 0 where gradients point every way.
_MIN_COHERENCE = 0.5
_PHOG_BINS = 40


class Edges(NamedTuple):
    dx: NDArray[Any]
    dy: NDArray[Any]
    places: NDArray[np.intp]
    """Of the edge pixels, counted row by row."""

    @classmethod
    def of(cls, rgb: Pixels) -> "Edges":
        dx, dy = cv2.spatialGradient(to_grey(rgb))
        return cls(dx, dy, np.flatnonzero(cv2.Canny(dx, dy, *_CANNY_THRESHOLDS, L2gradient=True)))

    def pyramid(
        self, grids: Iterable[int], codes: NDArray[Any], bins: int, weights: Vector | None = None
    ) -> Vector:
        cells = ((cell_numbers(self.dx.shape, grid)[self.places], grid) for grid in grids)
        return shares(np.concatenate([cell_histograms(*c, codes, bins, weights) for c in cells]))


def edge_histogram(rgb: Pixels) -> Vector:
    """250: edges that run |, /, -, \\ or no one way, in 3 x 3, 4 x 4 and 5 x 5 cells."""
    edges = Edges.of(rgb)
    dx, dy = edges.dx.astype(np.float32), edges.dy.astype(np.float32)
    xx, yy, xy = (cv2.blur(p, (3, 3)).ravel()[edges.places] for p in (dx * dx, dy * dy, dx * dy))
    # The tensor's angle is twice the gradient's, so a quarter turn is one direction.
    direction = np.rint(np.arctan2(2 * xy, xx - yy) / (np.pi / 2)).astype(np.intp) % _DIRECTIONS
    coherent = np.square(2 * xy) + np.square(xx - yy) >= np.square(_MIN_COHERENCE * (xx + yy))
    return edges.pyramid((3, 4, 5), np.where(coherent, direction, _DIRECTIONS), _DIRECTIONS + 1)


def phog(rgb: Pixels) -> Vector:
    """840: the edges' gradients in 40 directions, by strength, in 1, 2 x 2 and 4 x 4 cells."""
    edges = Edges.of(rgb)
    dx, dy = (d.ravel()[edges.places].astype(np.float32) for d in (edges.dx, edges.dy))
    # Bins are centred on the axes, or rounding would decide where the commonest edges go.
    direction = np.rint(np.arctan2(dy, dx) * (_PHOG_BINS / (2 * np.pi))).astype(np.intp)
    return edges.pyramid((1, 2, 4), direction % _PHOG_BINS, _PHOG_BINS, np.sqrt(dx * dx + dy * dy))
