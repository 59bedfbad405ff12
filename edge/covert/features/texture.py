"""The grey-level co-occurrence matrix and local binary patterns."""

import cv2
import numpy as np

from edge.covert.features.grid import Pixels, Vector, shares, to_grey

_LEVELS = 16
_LBP_GRID = 4
# Counter-clockwise from the right, as (down, across).
_NEIGHBOURS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
# On the circle of radius 1, a diagonal neighbour is interpolated: its corner pixel weighs
# 1 + sqrt(2) times as much as each of the two beside it. These are the closest that fit 16 bits.
_CORNER, _BESIDE = 70, 29


def co_occurrence(rgb: Pixels) -> Vector:
    """256: how often each of 16 grey levels has each among its four neighbours."""
    grey = to_grey(rgb)
    pairs = sum(
        cv2.calcHist(sides, [0, 1], None, [_LEVELS, _LEVELS], [0, 256, 0, 256])
        for sides in ([grey[:, :-1], grey[:, 1:]], [grey[:-1], grey[1:]])
    )
    return shares(np.add(pairs, np.transpose(pairs)))


def lbp_histogram(rgb: Pixels) -> Vector:
    """944: in each of 4 x 4 cells, Ojala's 58 uniform patterns and one bin for all others."""
    patterns = cv2.LUT(lbp_codes(to_grey(rgb)), _UNIFORM)
    bands = np.array_split(patterns, _LBP_GRID)
    cells = [cell for band in bands for cell in np.array_split(band, _LBP_GRID, axis=1)]
    bins = int(_UNIFORM.max()) + 1
    return shares(np.array([cv2.calcHist([cell], [0], None, [bins], [0, bins]) for cell in cells]))


def lbp_codes(grey: Pixels) -> Pixels:
    """Bit n says that neighbour n is at least as bright as the pixel. The border has no code."""
    wide, (height, width) = grey.astype(np.int16), grey.shape
    steps = [
        wide[1 + down : height - 1 + down, 1 + across : width - 1 + across] - wide[1:-1, 1:-1]
        for down, across in _NEIGHBOURS
    ]
    codes = np.zeros(steps[0].shape, np.uint8)
    for bit, step in enumerate(steps):
        if bit % 2:
            step = _CORNER * step + _BESIDE * (steps[bit - 1] + steps[(bit + 1) % 8])
        codes += (step >= 0).view(np.uint8) * np.uint8(1 << bit)
    return codes


def _uniform_bins() -> Pixels:
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    uniform = (bits != np.roll(bits, 1, axis=1)).sum(axis=1) <= 2
    return np.asarray(np.where(uniform, np.cumsum(uniform) - 1, uniform.sum()), np.uint8)


_UNIFORM = _uniform_bins()
