"""Colour GIST."""

from functools import cache

import cv2
import numpy as np

from edge.covert.features.grid import Pixels, Vector

SIDE = 56
MARGIN = 4  # Mirrored, so that the transform's wrapping round makes no edges in the picture.
FREQUENCIES = (0.3, 0.15, 0.075)  # Cycles per pixel.
ORIENTATIONS = 8
# A filter's deviation in the frequency plane, over its frequency. Neighbours meet at about half.
BANDWIDTH = 0.25
_GRID = 4


def colour_gist(rgb: Pixels) -> Vector:
    """1,152: for H, S and V, the mean response of 3 x 8 Gabor filters in each of 4 x 4 cells."""
    small = cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    hsv = np.pad(cv2.cvtColor(small, cv2.COLOR_RGB2HSV_FULL), [[MARGIN], [MARGIN], [0]], "reflect")
    parts = []
    for plane in hsv.transpose(2, 0, 1).astype(np.float32) / 255:
        spectrum = cv2.dft(plane - plane.mean(), flags=cv2.DFT_COMPLEX_OUTPUT)
        responses = np.array([cv2.idft(one, flags=cv2.DFT_SCALE) for one in spectrum * _filters()])
        energy = np.abs(responses.view(np.complex64))[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
        bands = energy.reshape(-1, _GRID, SIDE // _GRID, SIDE).mean(axis=2)
        parts.append(bands.reshape(-1, SIDE // _GRID).mean(axis=1))
    return np.concatenate(parts)


@cache
def _filters() -> Vector:
    """(24, H, W, 2): Gaussians in the frequency plane, for the real and the imaginary part."""
    axis = np.fft.fftfreq(SIDE + 2 * MARGIN)
    turns = np.exp(1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS)
    centres = np.outer(FREQUENCIES, turns).reshape(-1, 1, 1)
    offsets = np.abs(axis + 1j * axis[:, None] - centres) / (BANDWIDTH * np.abs(centres))
    # Not left to underflow: subnormal numbers make the transform several times slower.
    gains = np.where(offsets < 6, np.exp(-(offsets**2) / 2), 0)
    return np.stack([gains, gains], axis=3).astype(np.float32)
