"""The parts of a covert model, which work on eight-bit codes. Each takes one row or many."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edge.covert.features.grid import Vector

Codes = NDArray[np.uint8]


def normalise(descriptors: Vector, mean: Vector, spread: Vector, norm: int = 2) -> Vector:
    """Equation 3's sigmoid, of the standardised values, and then the L1 or L2 norm."""
    # Clipped, so that nothing overflows and no row is all zero.
    squashed = 1 / (1 + np.exp(np.clip((mean - descriptors) / spread, -20, 20)))
    return np.asarray(squashed / np.linalg.norm(squashed, norm, axis=-1, keepdims=True))


class _Tiled:
    """Rows of codes, cut into tiles for their exact products with up to 32 other rows at a time.

    A tile's sums are below 2^24, so float32 holds them exactly, whatever the batch. Its product is
    also too small for BLAS to wake its threads, which would spin on the cores that decode.
    """

    _DEPTH, _WIDTH = 128, 64

    def __init__(self, rows: Codes) -> None:
        self._count, length = rows.shape
        self._slices = math.ceil(length / self._DEPTH)
        self._depth, across = math.ceil(length / self._slices), math.ceil(self._count / self._WIDTH)
        padded = np.zeros((across * self._WIDTH, self._slices * self._depth), np.float32)
        padded[: self._count, :length] = rows
        tiles = padded.reshape(across, self._WIDTH, self._slices, self._depth)
        self._tiles = np.ascontiguousarray(tiles.transpose(2, 0, 3, 1))

    def products(self, codes: Codes) -> NDArray[np.int32]:
        rows = codes.reshape(-1, codes.shape[-1])
        padded = np.zeros((len(rows), self._slices * self._depth), np.float32)
        padded[:, : rows.shape[1]] = rows
        slices = padded.reshape(len(rows), self._slices, 1, self._depth).transpose(1, 2, 0, 3)
        sums = (slices @ self._tiles).sum(axis=0, dtype=np.int32).transpose(1, 0, 2)
        flat = sums.reshape(len(rows), sums.shape[1] * self._WIDTH)[:, : self._count]
        return np.asarray(flat.reshape(*codes.shape[:-1], self._count))


@dataclass(frozen=True)
class Coder:
    """From a descriptor to the square roots of its normalised values, in eight bits.

    The roots are an explicit feature map: (x - y)^2 / (x + y) is about 2 (sqrt x - sqrt y)^2.
    """

    mean: Vector
    spread: Vector
    gain: float

    def __call__(self, descriptors: Vector) -> Codes:
        roots = np.sqrt(normalise(descriptors, self.mean, self.spread))
        return np.asarray(np.minimum(np.rint(roots * self.gain), 255), np.uint8)


def _squared_norms(codes: Codes) -> NDArray[np.int32]:
    return np.asarray(np.einsum("...j,...j->...", codes, codes, dtype=np.int32))


@dataclass(frozen=True)
class Kernel:
    """One kernel's share of the log-odds, with landmarks in place of the support vectors."""

    landmarks: Codes
    coefficients: Vector
    gamma: float
    offset: float
    """Makes the share 0 for the average regular photo."""
    weight: float
    """Its eta in equation 1, for the record: the coefficients include it."""

    def __call__(self, codes: Codes) -> NDArray[np.float64]:
        distances = _squared_norms(codes)[..., None] + self._norms - 2 * self._tiled.products(codes)
        near = np.exp(-self.gamma * distances)
        return np.asarray((near * self.coefficients).sum(axis=-1) + self.offset)

    @cached_property
    def _tiled(self) -> _Tiled:
        return _Tiled(self.landmarks)

    @cached_property
    def _norms(self) -> NDArray[np.int32]:
        return _squared_norms(self.landmarks)


@dataclass(frozen=True)
class LinearClassifier:
    """An attribute's score from one feature's codes: about 1 for yes, and -1 for no."""

    weights: NDArray[np.int8]
    step: float
    offset: float

    def __call__(self, codes: Codes) -> Vector:
        total = np.einsum("...j,j->...", codes, self.weights, dtype=np.int32)
        return np.asarray(total * self.step + self.offset, np.float32)
