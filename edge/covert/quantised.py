"""The parts of a covert model, which work on eight-bit codes. Each takes one row or many."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.covert.features.grid import Vector

Codes = NDArray[np.uint8]


def normalise(descriptors: Vector, mean: Vector, spread: Vector, norm: int = 2) -> Vector:
    """Equation 3's sigmoid, of the standardised values, and then the L1 or L2 norm."""
    # Clipped, so that nothing overflows and no row is all zero.
    squashed = 1 / (1 + np.exp(np.clip((mean - descriptors) / spread, -20, 20)))
    return np.asarray(squashed / np.linalg.norm(squashed, norm, axis=-1, keepdims=True))


def _dot(codes: Codes, rows: NDArray[Any]) -> NDArray[np.int32]:
    return np.asarray(np.einsum("...j,ij->...i", codes, rows, dtype=np.int32))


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
        distances = _squared_norms(codes)[..., None] + self._norms - 2 * _dot(codes, self.landmarks)
        near = np.exp(-self.gamma * distances)
        return np.asarray((near * self.coefficients).sum(axis=-1) + self.offset)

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
        total = _dot(codes, self.weights[None])[..., 0]
        return np.asarray(total * self.step + self.offset, np.float32)
