"""Table 2's kernels and fixed combinations, and kernel standardisation.

X is (n, d), Y is (m, d), and a kernel matrix is (n, m).
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Kind = Literal["linear", "rbf", "chi2"]

# Gamma, times the mean distance between two descriptors.
_SHARPNESS = 0.5
# Times the mean value. After the sigmoid, hardly any is above twice that.
_CHI2_ANCHORS = (1.5, 0.8, 0.33)
_ROWS_FOR_VARIANCE = 2000


def chi2_map(X: Matrix, mean: float) -> Matrix:
    """(n, 3d) points whose squared distances are sum((x - y)^2 / (x + y)), to within about 1%.

    Matrix products then do the work, a hundred times as fast as dividing. For any k,
    2xy / (x + y) = c(x) c(y) + r(x) r(y) 2xy / (x + y), with c(x) = 2 sqrt(k) x / (x + k) and
    r(x) = (x - k) / (x + k); this unrolls that three times, after Li, Lebanon and Sminchisescu.
    """
    rest, terms = X, []
    for anchor in _CHI2_ANCHORS:
        k = np.float32(anchor * mean)
        rest = rest / (X + k)
        terms.append(2 * np.sqrt(k) * rest)
        rest = rest * (X - k)
    return np.concatenate(terms, axis=1)


def squared_distances(X: Matrix, Y: Matrix) -> Matrix:
    middle = Y.mean(axis=0)  # Single precision keeps few digits of a difference of large sums.
    left = X - middle
    right = left if X is Y else Y - middle
    distances = left @ right.T
    distances *= -2
    distances += np.einsum("ij,ij->i", left, left)[:, None]
    distances += np.einsum("ij,ij->i", right, right)
    return np.asarray(distances)


def gamma_for(points: Matrix) -> float:
    return _SHARPNESS / max(2 * float(points.var(axis=0).sum()), 1e-9)


def variance_in_feature_space(K: Matrix) -> float:
    """The divisor that standardises a square kernel matrix."""
    return float(np.diagonal(K).mean(dtype=np.float64) - K.mean(dtype=np.float64))


@dataclass(frozen=True)
class BaseKernel:
    """<x, y>, exp(-gamma |x - y|^2) or exp(-gamma chi2(x, y)), over its variance."""

    kind: Kind
    mean: float
    gamma: float = 1.0
    variance: float = 1.0

    @classmethod
    def fit(cls, kind: Kind, X: Matrix) -> "BaseKernel":
        sample = X[np.random.default_rng(0).permutation(len(X))[:_ROWS_FOR_VARIANCE]]
        kernel = cls(kind, float(sample.mean()))
        kernel = replace(kernel, gamma=gamma_for(kernel._points(sample)))
        # A descriptor that is the same for all photos has none, and must not be blown up.
        variance = variance_in_feature_space(kernel(sample, sample))
        return replace(kernel, variance=variance if variance > 1e-6 else 1.0)

    def __call__(self, X: Matrix, Y: Matrix) -> Matrix:
        left = self._points(X)
        right = left if X is Y else self._points(Y)
        if self.kind == "linear":
            return np.asarray(left @ right.T / self.variance)
        K = squared_distances(left, right)
        K *= -self.gamma
        np.exp(K, out=K)
        K /= self.variance
        return K

    def _points(self, X: Matrix) -> Matrix:
        return chi2_map(X, self.mean) if self.kind == "chi2" else X


def combined(kernels: Matrix, weights: NDArray[np.float64]) -> Matrix:
    """Equation 1, for (P, n, m) kernels."""
    return np.tensordot(weights.astype(np.float32), kernels, 1)


def average(kernels: Matrix) -> Matrix:
    return np.asarray(kernels.mean(axis=0))


def product(kernels: Matrix) -> Matrix:
    """The geometric mean. After the sigmoid, even a linear kernel is positive."""
    return np.asarray(np.exp(sum(np.log(K) for K in kernels) / len(kernels)))
